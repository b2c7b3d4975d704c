-- Renders one message of Markdown into a page. Nothing in it is hidden, fetched or run, or reaches past its end.
local format = require('squadls.ui.format')

local M = {}

---@class squadls.Markup
---@field text string
---@field groups table<integer, string> The highlight of each byte.
---@field swaps table<integer, string> What stands in place of a byte.
---@field tables table<integer, TSNode> By their first byte.

local entities = { amp = '&', lt = '<', gt = '>', quot = '"', apos = "'", nbsp = ' ', mdash = '—', ndash = '–' }

---@return string
local function nothing()
  return ''
end

---@param source string
---@return string
local function bullet(source)
  return (source:gsub('[-*+]', '•'))
end

---What is shown for each kind of node. A link keeps its address in plain sight.
---@type table<string, fun(source: string, node: TSNode): string?>
local replacements = {
  emphasis_delimiter = nothing,
  code_span_delimiter = nothing,
  fenced_code_block_delimiter = nothing,
  list_marker_minus = bullet,
  list_marker_plus = bullet,
  list_marker_star = bullet,
  backslash_escape = function(source)
    return source:sub(2)
  end,
  entity_reference = function(source)
    return entities[source:sub(2, -2)]
  end,
  numeric_character_reference = function(source)
    local code = tonumber((source:sub(3, -2):gsub('^[xX]', '0x')))
    return code and code > 0 and code < 0x110000 and format.line(vim.fn.nr2char(code)) or nil
  end,
  ['['] = function(_, node)
    return assert(node:parent()):type() == 'inline_link' and '' or nil
  end,
  [']'] = function(_, node)
    return assert(node:parent()):type() == 'inline_link' and ' ' or nil
  end,
}

---@param node TSNode
---@return integer first
---@return integer last
local function bytes(node)
  local _, _, from, _, _, to = node:range(true)
  return from + 1, to
end

---@param markup squadls.Markup
---@param node TSNode
local function replace(markup, node)
  local kind, first, last = node:type(), bytes(node)
  local shown = replacements[kind] and replacements[kind](markup.text:sub(first, last), node)
  if kind:find('^atx_h%d_marker$') then
    shown, last = '', last + #markup.text:match('^ *', last + 1)
  elseif kind == 'pipe_table' then
    markup.tables[first] = node
  end
  for byte = first, shown and last or 0 do
    markup.swaps[byte] = byte == first and shown or ''
  end
  for child in node:iter_children() do
    replace(markup, child)
  end
end

---@param markup squadls.Markup
local function parse(markup)
  local parser = vim.treesitter.get_string_parser(markup.text, 'markdown')
  replace(markup, assert(parser:parse(true))[1]:root())
  local inline = parser:children().markdown_inline
  for _, tree in pairs(inline and inline:trees() or {}) do
    replace(markup, tree:root())
  end
  parser:for_each_tree(function(tree, language)
    local query = vim.treesitter.query.get(language:lang(), 'highlights')
    if not query then
      return
    end
    for id, node in query:iter_captures(tree:root(), markup.text) do
      local name, first, last = query.captures[id], bytes(node)
      if not name:find('^_') and not name:find('spell$') and name ~= 'conceal' then
        for byte = first, last do
          markup.groups[byte] = name == 'label' and 'SquadlsDim' or '@' .. name -- A label is a fence's language.
        end
      end
    end
  end)
end

---@param markup squadls.Markup
---@param first integer
---@param last integer
---@return squadls.Chunk[] chunks
---@return integer width
local function chunks_of(markup, first, last)
  local chunks, run, width = {}, {}, 0
  for byte = first, last do
    table.insert(run, markup.swaps[byte] or markup.text:sub(byte, byte))
    if byte == last or markup.groups[byte + 1] ~= markup.groups[byte] then
      table.insert(chunks, { table.concat(run), markup.groups[byte] })
      run, width = {}, width + vim.fn.strdisplaywidth(chunks[#chunks][1])
    end
  end
  return chunks, width
end

---@param markup squadls.Markup
---@param node TSNode
---@param room integer
---@return squadls.Chunk[][] lines Aligned columns or, if those do not fit, a line for each cell.
local function table_lines(markup, node, room)
  local rows, widths = {}, {}
  for row in node:iter_children() do
    if row:type() == 'pipe_table_header' or row:type() == 'pipe_table_row' then
      local cells = {}
      for column, cell in ipairs(row:named_children()) do
        local first, last = bytes(cell)
        local chunks, width = chunks_of(markup, first, last - #markup.text:sub(first, last):match(' *$'))
        cells[column], widths[column] = { chunks = chunks, width = width }, math.max(widths[column] or 0, width)
      end
      table.insert(rows, cells)
    end
  end
  local fits = #rows == 1 or vim.iter(widths):fold(-3, function(sum, width)
    return sum + width + 3
  end) <= room

  local lines = {}
  for number, cells in ipairs(rows) do
    local line = {}
    for column, cell in ipairs(cells) do
      if fits then
        vim.list_extend(line, cell.chunks)
        local gap = column < #cells and (' '):rep(widths[column] - cell.width) .. ' │ ' or ''
        table.insert(line, { gap, 'SquadlsDim' })
      elseif number > 1 then
        local heading = vim.list_slice(vim.tbl_get(rows[1], column, 'chunks') or {})
        table.insert(lines, vim.list_extend(vim.list_extend(heading, { { ': ' } }), cell.chunks))
      end
    end
    if fits or number > 1 and number < #rows then
      table.insert(lines, line)
    end
  end
  return lines
end

---@param page squadls.Page
---@param text string
---@param indent string
---@param width integer
function M.add(page, text, indent, width)
  local markup =
    { text = vim.trim((text:gsub('\r\n', '\n'):gsub('%z', ' '))) .. '\n', groups = {}, swaps = {}, tables = {} }
  if not pcall(parse, markup) then
    page:text(text, nil, indent) -- Some builds of Neovim have no parsers.
    return
  end
  local at = 1
  while at <= #markup.text do
    local stop = assert(markup.text:find('\n', at, true))
    local grid = markup.tables[markup.text:find('[^ ]', at)]
    if grid then
      for _, line in ipairs(table_lines(markup, grid, width - #indent)) do
        page:append(vim.list_extend({ { indent } }, line))
      end
      stop = markup.text:find('\n', select(2, bytes(grid)), true) or #markup.text
    else
      local chunks, shown = chunks_of(markup, at, stop - 1)
      if shown > 0 or stop == at then -- A fence leaves no line.
        page:append(vim.list_extend({ { indent } }, chunks))
      end
    end
    at = stop + 1
  end
end

return M
