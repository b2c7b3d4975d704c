-- What the user can do in a review.
local actions = require('squadls.actions')
local notes = require('squadls.review.notes')
local notify = require('squadls.ui.notify')
local prompt = require('squadls.ui.prompt')
local sides = require('squadls.review.sides')
local view = require('squadls.ui.view')

local M = {}

---@param review squadls.Review
---@return squadls.Side? side Nil in the panel.
local function side_of(review)
  local win = vim.api.nvim_get_current_win()
  return win == review.wins.before and 'before' or win == review.wins.after and 'after' or nil
end

---@param review squadls.Review
---@return integer? index From 1.
local function hunk_at_cursor(review)
  local side, line = side_of(review), vim.fn.line('.')
  if not side then
    return nil
  end
  for index, hunk in ipairs(review:file().hunks) do
    local first, last = sides.span(review, hunk, side)
    if first <= line and line <= last then
      return index
    end
  end
end

---A file with no hunks, and a row of the panel, are accepted whole.
---@param review squadls.Review
---@param part 'file'|'hunk'
---@param force boolean?
function M.accept(review, part, force)
  local row, hunk = view.item(), hunk_at_cursor(review)
  local path = row and row.path or review:file().path
  if part == 'file' or row and not row.line or side_of(review) and #review:file().hunks == 0 then
    actions.accept(review.task, { paths = { path }, force = force })
  elseif hunk then
    actions.accept(review.task, { hunks = { { path = path, index = hunk - 1 } }, force = force })
  else
    notify.warn('There is no hunk on this line; ]c goes to the next')
  end
end

---@param review squadls.Review
local function comment(review)
  local side, row = side_of(review), view.item()
  if not side and not (row and row.line) then
    return notify.warn('Move to a line of the diff to comment on it')
  end
  local path, line = row and row.path or review:file().path, row and row.line or vim.fn.line('.')
  if side == 'before' then
    line = math.max(1, sides.across(review:file(), line, 'before'))
  end
  local earlier = vim.iter(notes.comments(review.task.id)):find(function(other)
    return other.path == path and other.line == line
  end)
  prompt.input(('Comment on line %d'):format(line), earlier and earlier.message, function(message)
    notes.set(review.task.id, { path = path, line = line, message = message })
    review:draw()
  end)
end

---@param review squadls.Review
---@param step 1|-1
---@return integer
local function next_file(review, step)
  return (review.index - 1 + step) % #review.diff.files + 1
end

---Goes to the next hunk, in this file or the next.
---@param review squadls.Review
---@param step 1|-1
local function next_hunk(review, step)
  local side = side_of(review) or 'after'
  vim.api.nvim_set_current_win(review.wins[side])
  local hunks = review:file().hunks
  for index = step > 0 and 1 or #hunks, step > 0 and #hunks or 1, step do
    local first = sides.span(review, hunks[index], side)
    if (first - vim.fn.line('.')) * step > 0 then
      return vim.cmd(('normal! %dGzv'):format(first))
    end
  end
  local index = next_file(review, step)
  hunks = review.diff.files[index].hunks
  review:show(index, #hunks > 0 and hunks[step > 0 and 1 or #hunks].afterLine or 1)
end

---@param review squadls.Review
local function open_row(review)
  local row = view.item()
  local index = row and review:index_of(row.path)
  if row and index then
    review:show(index, row.line and math.max(row.line, 1))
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
  local function on_task(action)
    return function()
      action(review.task)
    end
  end
  local function close()
    require('squadls.review').close(review.task.id)
  end
  return {
    { ']c', 'Next hunk, across files', with(next_hunk, 1) },
    { '[c', 'Previous hunk', with(next_hunk, -1) },
    { ']f', 'Next file', with(show_next_file, 1) },
    { '[f', 'Previous file', with(show_next_file, -1) },
    { '<CR>', 'In the panel, go to the file or note', with(open_row) },
    { 'a', 'Accept the hunk', with(M.accept, 'hunk') },
    { 'ga', 'Accept the file', with(M.accept, 'file') },
    { 'A', 'Accept all that is left', on_task(actions.accept) },
    { 'u', 'Revert what was accepted', on_task(actions.revert) },
    { 'c', 'Comment on the line, or change the comment', with(comment) },
    { 'r', 'Revise, with all your comments', on_task(actions.revise) },
    { 'gq', 'List the findings in quickfix', with(findings) },
    { 'gl', 'Read the log', on_task(require('squadls.views.log').open) },
    { 'T', 'List the attempts', on_task(require('squadls.views.attempts').open) },
    { 'P', 'Open a pull request', on_task(actions.offer_pr) },
    { 'D', 'Discard the task', on_task(actions.discard) },
    { 'q', 'Close the review', close },
  }
end

return M
