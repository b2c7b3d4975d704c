-- Builds the highlighted lines of a view, each of which may stand for an item.
local format = require('squadls.ui.format')

local namespace = vim.api.nvim_create_namespace('squadls.page')

---@alias squadls.Chunk { [1]: string, [2]: string? } Text, and its highlight group.

---@class squadls.Page
---@field lines string[]
---@field private spans { row: integer, from: integer, to: integer, group: string }[]
---@field private items table<integer, table>
local Page = {}
Page.__index = Page

local drawn = {} ---@type table<integer, table<integer, table>> The items of each buffer, by line.

---@return squadls.Page
function Page.new()
  return setmetatable({ lines = {}, spans = {}, items = {} }, Page)
end

---@param buf integer
---@param line integer
---@return table?
function Page.item(buf, line)
  return drawn[buf] and drawn[buf][line]
end

---@param buf integer
function Page.forget(buf)
  drawn[buf] = nil
end

---Adds one line as it is.
---@param chunks squadls.Chunk[] With no line break.
---@param item table?
function Page:append(chunks, item)
  local line = ''
  for _, chunk in ipairs(chunks) do
    if chunk[2] then
      table.insert(self.spans, { row = #self.lines, from = #line, to = #line + #chunk[1], group = chunk[2] })
    end
    line = line .. chunk[1]
  end
  table.insert(self.lines, line)
  self.items[#self.lines] = item
end

---Adds one line.
---@param chunks squadls.Chunk[]
---@param item table?
---@return squadls.Page
function Page:add(chunks, item)
  for _, chunk in ipairs(chunks) do
    chunk[1] = format.line(chunk[1])
  end
  self:append(chunks, item)
  return self
end

---Adds text as it is, with either line ending. A buffer shows control characters by name.
---@param text string
---@param group string?
---@param indent string?
---@return squadls.Page
function Page:text(text, group, indent)
  for line in vim.gsplit(text, '\n', { plain = true, trimempty = true }) do
    self:append({ { (indent or '') .. line:gsub('\r$', ''), group } })
  end
  return self
end

---@return squadls.Page
function Page:gap()
  return self:add({})
end

---Adds a line that names keys.
---@param ... { [1]: string, [2]: string }
---@return squadls.Page
function Page:hints(...)
  local chunks = {}
  for i, hint in ipairs({ ... }) do
    vim.list_extend(chunks, { { (i > 1 and '  ' or '') .. hint[1], 'SquadlsKey' }, { ' ' .. hint[2], 'SquadlsDim' } })
  end
  return self:add(chunks)
end

---Replaces the buffer's lines, after the first `keep`. A cursor stays on its item, by id.
---@param buf integer
---@param keep integer?
function Page:draw(buf, keep)
  if not vim.api.nvim_buf_is_loaded(buf) then
    return
  end
  keep = keep or 0
  local held = {}
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    held[win] = vim.tbl_get(drawn, buf, vim.fn.line('.', win), 'id')
  end

  vim.api.nvim_buf_clear_namespace(buf, namespace, keep, -1)
  vim.bo[buf].modifiable = true
  vim.api.nvim_buf_set_lines(buf, keep, -1, false, self.lines)
  vim.bo[buf].modifiable = false
  for _, span in ipairs(self.spans) do
    vim.api.nvim_buf_set_extmark(
      buf,
      namespace,
      keep + span.row,
      span.from,
      { end_col = span.to, hl_group = span.group }
    )
  end
  drawn[buf] = self.items

  for win, id in pairs(held) do
    local function holds(line)
      return vim.tbl_get(self.items, line, 'id') == id
    end
    local line = not holds(vim.fn.line('.', win)) and vim.iter(vim.fn.range(1, #self.lines)):find(holds)
    if line then
      vim.api.nvim_win_set_cursor(win, { line, 0 })
    end
  end
end

return Page
