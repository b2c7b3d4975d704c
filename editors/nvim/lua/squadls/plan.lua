-- A plan that awaits approval, in a buffer that the user can edit.
local drafts = require('squadls.drafts')
local events = require('squadls.events')
local view = require('squadls.ui.view')

local M = {}

---@param task squadls.Task
---@return string
local function name_of(task)
  return ('%s/%d/plan'):format(task.id, task.question.id)
end

---@param task squadls.Task
---@return string? plan Nil if the user has not changed it.
function M.edited(task)
  return drafts.get(name_of(task))
end

---Drops the edits and the buffer, once the server has the plan.
---@param task squadls.Task As it was while it awaited approval.
function M.put_away(task)
  drafts.set(name_of(task), nil)
  view.close(view.find(name_of(task)))
end

---@param task squadls.Task
---@param decide fun()
function M.open(task, decide)
  local name = name_of(task)
  local keys = { { '<CR>', 'Approve the plan as it stands, or send it back', decide } }
  local buf, is_new = view.open({ name = name, task = task, keys = keys, beside = true })
  if not is_new then
    return
  end
  view.editable(buf, vim.split(M.edited(task) or task.plan or '', '\n'), function()
    drafts.set(name, view.text(buf) ~= task.plan and view.text(buf) or nil)
  end)
  pcall(vim.treesitter.start, buf, 'markdown') -- Some builds of Neovim have no parsers.
  view.winbar(vim.fn.bufwinid(buf), 'Plan, yours to edit', { { '<CR>', 'approve or send back' } })
  -- It may also be answered elsewhere, or end with its task. One with edits then stays.
  events.on_task(buf, task.id, function(changed)
    if vim.tbl_get(changed, 'question', 'id') ~= task.question.id and not M.edited(task) then
      view.close(buf)
    end
  end)
end

---@param task squadls.Task
---@return boolean
function M.is_in_front(task)
  return vim.b.squadls_view == name_of(task)
end

return M
