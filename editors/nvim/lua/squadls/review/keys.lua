-- What the user can do in a review.
local accept = require('squadls.accept').accept
local actions = require('squadls.actions')
local files = require('squadls.review.file')
local notes = require('squadls.review.notes')
local notify = require('squadls.ui.notify')
local prompt = require('squadls.ui.prompt')
local server = require('squadls.server')
local tasks = require('squadls.tasks')
local view = require('squadls.ui.view')

local M = {}

---From the panel, it is the cursor of the proposal's window.
---@param review squadls.Review
---@return integer line
---@return squadls.Side side
local function cursor(review)
  local win = vim.api.nvim_get_current_win() == review.wins.before and review.wins.before or review.wins.after
  local is_before = vim.api.nvim_win_get_buf(win) == review:buffers_of(review.index).before
  return vim.fn.line('.', win), is_before and 'before' or 'after'
end

---A file with no hunks, and a file's row of the panel, are taken whole.
---@param review squadls.Review
---@param size 'file'|'hunk'
---@return squadls.Part?
local function part_at_cursor(review, size)
  local row, file = view.item() or {}, review:file()
  local hunk = not row.path and files.hunk_at(file, cursor(review))
  if size == 'file' or row.is_file or not row.path and #review.diff.files[review.index].hunks == 0 then
    return { paths = { row.path or file.path } }
  elseif hunk then
    return { hunks = { { path = file.path, index = hunk.index } } }
  end
  notify.warn('There is no hunk on this line; ]c goes to the next')
  return nil
end

---@param review squadls.Review
---@param size 'file'|'hunk'
---@param force boolean?
function M.accept(review, size, force)
  local part = part_at_cursor(review, size)
  if part then
    accept(review.task, vim.tbl_extend('force', part, { force = force }))
  end
end

---@param review squadls.Review
---@param size 'file'|'hunk'
local function reject(review, size)
  local part = part_at_cursor(review, size)
  if part then
    local params = vim.tbl_extend('force', part, { id = review.task.id, version = review.diff.version })
    server.request('squadls/tasks/reject', params)
  end
end

---@param review squadls.Review
local function edit(review)
  local line, side = cursor(review)
  require('squadls.review.edit').open(review, side == 'after' and line or files.across(review:file().hunks, line, side))
end

---@param review squadls.Review
local function comment(review)
  local row, file = view.item() or {}, review:file()
  if row.line then
    return notes.comment(review, row.comment or { path = row.path, line = math.max(row.line, 1) })
  end
  local line, side = cursor(review)
  local hunk = side == 'before' and files.hunk_at(file, line, side)
  if hunk and hunk.beforeCount > 0 then
    notes.comment(review, { path = file.path, line = hunk.originalLine + line - hunk.beforeLine, removed = true })
  else
    notes.comment(review, { path = file.path, line = side == 'after' and line or files.across(file.hunks, line, side) })
  end
end

---Inline, the cursor cannot go to such a line.
---@param review squadls.Review
local function comment_on_removed(review)
  local file = review:file()
  local hunk = files.hunk_at(file, cursor(review))
  if not hunk or hunk.beforeCount == 0 then
    return notify.warn('No hunk on this line removes anything')
  end
  local function on(offset)
    notes.comment(review, { path = file.path, line = hunk.originalLine + offset, removed = true })
  end
  if hunk.beforeCount == 1 then
    return on(0)
  end
  prompt.select('Comment on', vim.fn.range(hunk.beforeCount), function(offset)
    return file.lines.before[hunk.beforeLine + offset]
  end, on)
end

---@param review squadls.Review
---@param step 1|-1
---@return integer
local function next_file(review, step)
  return (review.index - 1 + step) % #review.files + 1
end

---Goes to the next hunk that is left, in this file or a later one. From the panel, to the one that is shown.
---@param review squadls.Review
---@param step 1|-1
local function next_hunk(review, step)
  local line, side = cursor(review)
  if vim.api.nvim_get_current_win() == review.wins.panel then
    vim.api.nvim_set_current_win(review.wins.after)
    line = line - step
  end
  local hunks = review:file().hunks
  for index = step > 0 and 1 or #hunks, step > 0 and #hunks or 1, step do
    local first = files.span(review:file(), hunks[index], side)
    if (first - line) * step > 0 then
      return vim.cmd(('normal! %dGzv'):format(first))
    end
  end
  for distance = 1, #review.files do
    local index = next_file(review, step * distance)
    hunks = review.files[index].hunks
    if #hunks > 0 then
      return review:show(index, hunks[step > 0 and 1 or #hunks].afterLine)
    end
  end
end

---@param review squadls.Review
local function open_row(review)
  local row = view.item() or {} ---@type squadls.PanelRow
  local index = row.path and not row.in_project and review:index_of(row.path)
  if row.all_tests then
    review.all_tests = true
    review:draw()
  elseif row.conflict then
    if not require('squadls.review.conflict').open(review.task, review.diff, row.conflict) then
      notify.warn(('%s has no two texts to compare; ask for a revision'):format(row.conflict.path))
    end
  elseif index then
    review:show(index, row.line and math.max(row.line, 1))
  elseif row.path then
    view.edit(vim.uri_from_fname(vim.fs.joinpath(vim.uri_to_fname(review.task.workspace), row.path)), row.line)
  end
end

---@param review squadls.Review
local function findings(review)
  review:list_findings()
  if not review.quickfix then
    return notify.info('The reviewers have no findings')
  end
  vim.cmd('botright copen 6')
end

---@param review squadls.Review
---@param step 1|-1
local function show_next_file(review, step)
  review:show(next_file(review, step))
end

---@param review squadls.Review
---@return squadls.Key[]
function M.of(review)
  local function with(action, argument)
    return function()
      action(review, argument)
    end
  end
  local function close()
    require('squadls.review').close(review.task.id)
  end
  return {
    { ']c', 'Next hunk that is left, across files', with(next_hunk, 1) },
    { '[c', 'Previous hunk', with(next_hunk, -1) },
    { ']f', 'Next file', with(show_next_file, 1) },
    { '[f', 'Previous file', with(show_next_file, -1) },
    { '<CR>', 'In the panel, go to the test, file or note', with(open_row) },
    { 'gi', 'Switch between inline and side by side', with(review.switch_layout) },
    { 'a', 'Accept the hunk', with(M.accept, 'hunk') },
    { 'ga', 'Accept the file', with(M.accept, 'file') },
    { 'A', 'Accept all that is left', tasks.bind(review.task, accept) },
    { 'u', 'Revert what was accepted', tasks.bind(review.task, actions.revert) },
    { 'x', 'Reject the hunk', with(reject, 'hunk') },
    { 'X', 'Reject the file', with(reject, 'file') },
    { 'i', 'Edit the proposal', with(edit) },
    { 'U', 'Restore what you rejected and edited', tasks.bind(review.task, actions.restore) },
    { 'c', 'Comment on the line, or change the comment', with(comment) },
    { 'C', 'Comment on a line that the hunk removes', with(comment_on_removed) },
    { 'r', 'Revise, with all your comments', tasks.bind(review.task, actions.revise) },
    { 'gq', 'List the findings in quickfix', with(findings) },
    { 'gl', 'Read the log', tasks.bind(review.task, require('squadls.views.log').open) },
    { 'T', 'List the attempts', tasks.bind(review.task, require('squadls.views.attempts').open) },
    { 'P', 'Open a pull request', tasks.bind(review.task, actions.offer_pr) },
    { 'D', 'Discard the task', tasks.bind(review.task, actions.discard) },
    { 'q', 'Close the review', close },
  }
end

return M
