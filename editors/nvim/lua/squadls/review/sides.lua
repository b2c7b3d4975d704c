-- Shows a file under review, side by side or inline, with its hunks and notes marked.
local files = require('squadls.review.file')
local format = require('squadls.ui.format')
local notes = require('squadls.review.notes')
local view = require('squadls.ui.view')

local M = {}

local namespace = vim.api.nvim_create_namespace('squadls.review')

local diff_colours = { before = 'DiffAdd:DiffDelete,DiffDelete:NonText', after = 'DiffDelete:NonText' }

local context = 3 -- Lines that stay open around each hunk and note, inline.

---@param review squadls.Review
---@return table<squadls.Side, integer> wins Inline, a deleted file shows as it was.
local function windows(review)
  local lines = review:file().lines
  if review.wins.before then
    return { before = review.wins.before, after = review.wins.after }
  end
  return { [lines.before and not lines.after and 'before' or 'after'] = review.wins.after }
end

---@param review squadls.Review
---@param side squadls.Side
---@return string
local function label(review, side)
  local file = review:file()
  if #file.hunks == 0 and #file.accepted > 0 then
    return 'accepted'
  elseif not file.lines.before and not file.lines.after then
    return 'binary'
  elseif not review.wins.before then
    return side == 'before' and 'deleted' or 'inline'
  elseif not file.lines[side] then
    return side .. ' (no text)'
  end
  return side == 'before' and #file.accepted > 0 and 'before + accepted' or side
end

---Folds the current window's lines that are far from every hunk and note.
---@param review squadls.Review
local function fold(review)
  local file, kept, count, from = review:file(), {}, vim.fn.line('$'), 1
  for _, hunk in ipairs(vim.list_extend(vim.list_slice(file.hunks), file.accepted)) do
    table.insert(kept, { files.span(file, hunk, 'after') })
  end
  for _, note in ipairs(notes.shown(review)) do
    table.insert(kept, { math.min(note.line, count), note.line })
  end
  table.sort(kept, function(a, b)
    return a[1] < b[1]
  end)
  table.insert(kept, { math.huge, math.huge })
  for _, span in ipairs(kept) do
    local to = math.min(span[1] - context - 1, count)
    if to - from >= context then
      vim.cmd.fold({ range = { from, to } })
    end
    from = math.max(from, span[2] + context + 1)
  end
end

---Brings the other side to the proposal's place. 'scrollbind' heeds only what the user does.
---@param review squadls.Review
local function align(review)
  if not review.wins.before then
    return
  end
  local hunks, place = review:file().hunks, vim.api.nvim_win_call(review.wins.after, vim.fn.winsaveview)
  vim.api.nvim_win_call(review.wins.before, function()
    vim.fn.cursor(files.across(hunks, place.lnum, 'after'), 1)
    vim.fn.winrestview({ topline = files.across(hunks, place.topline, 'after') })
  end)
end

---@param review squadls.Review
---@param line integer? Of the proposal. By default, that of the first hunk.
function M.show(review, line)
  local file, pair = review:file(), review:buffers_of(review.index)
  vim.api.nvim_win_call(review.wins.after, function()
    vim.cmd.diffoff({ bang = true })
  end)
  for side, win in pairs(windows(review)) do
    vim.api.nvim_win_set_buf(win, pair[side])
    local options = vim.wo[win][0]
    vim.api.nvim_win_call(win, function()
      options.foldmethod, options.foldenable, options.foldlevel, options.wrap = 'manual', true, 0, false
      vim.cmd('normal! zE')
      if review.wins.before then
        vim.cmd.diffthis()
      elseif side == 'after' then
        fold(review)
      end
    end)
    options.number, options.relativenumber, options.signcolumn, options.foldcolumn = true, false, 'yes:1', '0'
    options.statuscolumn, options.fillchars = '', 'diff:╱,eob: ,fold: '
    options.winhighlight = review.wins.before and diff_colours[side] or ''
    view.winbar(win, label(review, side) .. ' ' .. file.path)
  end

  vim.api.nvim_win_call(review.wins.after, function()
    -- In diff mode, a note on an unchanged line would be folded away.
    for _, note in ipairs(notes.shown(review)) do
      vim.cmd(('silent! %dfoldopen'):format(note.line))
    end
    vim.fn.cursor(line or file.hunks[1] and file.hunks[1].afterLine or 1, 1)
    vim.cmd('normal! zvzz')
    M.decorate(review)
    local top = file.hunks[1]
    if not review.wins.before and top and top.afterLine == 1 and vim.fn.line('w0') == 1 then
      vim.fn.winrestview({ topfill = top.beforeCount }) -- Lines above the first are out of sight otherwise.
    end
  end)
  align(review)
end

---@param buf integer
---@param below integer 0 is above the first line.
---@param lines squadls.Chunk[][]
---@param in_gutter boolean?
local function insert(buf, below, lines, in_gutter)
  local row = math.max(0, math.min(below, vim.api.nvim_buf_line_count(buf)) - 1)
  local mark = { virt_lines = lines, virt_lines_above = below == 0, virt_lines_overflow = 'scroll' }
  mark.virt_lines_leftcol = in_gutter
  vim.api.nvim_buf_set_extmark(buf, namespace, row, 0, mark)
end

---@param review squadls.Review
---@param side squadls.Side
---@param buf integer
local function mark_hunks(review, side, buf)
  local file, is_inline = review:file(), not review.wins.before
  local function mark(hunk, sign, group, line_group)
    local first, last = files.span(file, hunk, side)
    local look = { sign_text = sign, sign_hl_group = group, line_hl_group = line_group }
    vim.api.nvim_buf_set_extmark(
      buf,
      namespace,
      first - 1,
      0,
      vim.tbl_extend('force', look, { end_row = last - 1, strict = false })
    )
  end
  for _, hunk in ipairs(side == 'after' and file.accepted or {}) do
    mark(hunk, '✓', 'SquadlsGood')
  end
  for _, hunk in ipairs(file.hunks) do
    local has_lines, name = hunk[side .. 'Count'] > 0, side == 'after' and 'SquadlsAdded' or 'SquadlsRemoved'
    mark(hunk, has_lines and '▌' or '▔', name, is_inline and has_lines and name .. 'Line' or nil)
  end
end

---@param review squadls.Review
---@param buf integer
local function insert_removed(review, buf)
  local file, tab = review:file(), (' '):rep(vim.bo[buf].tabstop)
  local gutter = '▌' .. (' '):rep(vim.fn.getwininfo(review.wins.after)[1].textoff - 3) .. '- '
  for _, hunk in ipairs(file.hunks) do
    local lines = {}
    for line = hunk.beforeLine, hunk.beforeLine + hunk.beforeCount - 1 do
      local text = format.line(((file.lines.before[line] or ''):gsub('\t', tab)))
      table.insert(lines, { { gutter, 'SquadlsRemoved' }, { text, 'SquadlsRemovedLine' } })
    end
    insert(buf, hunk.afterLine - 1, lines, true)
  end
end

---Asks diff mode, which may pair the lines of a hunk in its own way.
---@param review squadls.Review
---@param line integer Of the proposal.
---@return integer line The one of the other side that is drawn beside it, or else above it.
local function beside(review, line)
  local rows = vim.api.nvim_win_call(review.wins.after, function()
    return vim.iter(vim.fn.range(1, math.min(line, vim.fn.line('$')))):fold(0, function(sum, above)
      return sum + 1 + vim.fn.diff_filler(above)
    end)
  end)
  return vim.api.nvim_win_call(review.wins.before, function()
    for other = 1, vim.fn.line('$') do
      rows = rows - 1 - vim.fn.diff_filler(other)
      if rows < 0 then
        return math.max(1, other - 1)
      end
    end
    return vim.fn.line('$')
  end)
end

---@param review squadls.Review
function M.decorate(review)
  local pair, wins = review:buffers_of(review.index), windows(review)
  for side in pairs(wins) do
    vim.api.nvim_buf_clear_namespace(pair[side], namespace, 0, -1)
    mark_hunks(review, side, pair[side])
  end

  local width = vim.api.nvim_win_get_width(review.wins.after)
  local filler = { { ('╱'):rep(vim.o.columns), 'NonText' } }
  for _, note in ipairs(notes.shown(review)) do
    local lines, fillers = { { { '┃ ' .. format.line(note.author), note.group } } }, { filler }
    for _, line in ipairs(format.wrap(note.message, width - 10)) do
      table.insert(lines, { { '┃ ', note.group }, { line } })
      table.insert(fillers, filler)
    end
    insert(wins.after and pair.after or pair.before, note.line, lines)
    if review.wins.before then
      insert(pair.before, beside(review, note.line), fillers) -- The sides stay level.
    end
  end
  if not wins.before then
    insert_removed(review, pair.after)
  end
end

return M
