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
  view.close(vim.fn.bufnr('^squadls://' .. name_of(task) .. '$'))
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
  vim.bo[buf].modifiable = true
  vim.api.nvim_buf_set_lines(buf, 0, -1, true, vim.split(M.edited(task) or task.plan or '', '\n'))
  vim.api.nvim_buf_call(buf, function()
    vim.cmd('setlocal undolevels<')
  end)
  pcall(vim.treesitter.start, buf, 'markdown') -- Some builds of Neovim have no parsers.
  local hints = '%#SquadlsKey#<CR> %#SquadlsDim#approve or send back '
  vim.wo[vim.fn.bufwinid(buf)][0].winbar = (' Plan of task %s, yours to edit%%=%s'):format(task.id, hints)

  -- TextChanged would come too late for keys that were typed ahead.
  vim.api.nvim_buf_attach(buf, false, {
    on_lines = function()
      local text = table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, true), '\n')
      drafts.set(name, text ~= task.plan and text or nil)
    end,
  })
  -- It may also be answered elsewhere, or end with its task. One with edits then stays.
  events.listen(buf, { 'SquadlsTask' }, function(changed)
    local is_over = changed.id == task.id and vim.tbl_get(changed, 'question', 'id') ~= task.question.id
    if is_over and not M.edited(task) then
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
