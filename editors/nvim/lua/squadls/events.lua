-- The User autocommands, which the plugin's own views listen to as well.
local M = {}

---@alias squadls.EventName 'SquadlsTask'|'SquadlsLog'|'SquadlsChange'|'SquadlsStart'|'SquadlsStop'

---@param name squadls.EventName
---@param data? table
function M.emit(name, data)
  vim.api.nvim_exec_autocmds('User', { pattern = name, data = data, modeline = false })
end

---Calls listener for as long as buf exists.
---@param buf integer
---@param names squadls.EventName[]
---@param listener fun(data: any)
function M.listen(buf, names, listener)
  vim.api.nvim_create_autocmd('User', {
    pattern = names,
    callback = function(event)
      if not vim.api.nvim_buf_is_valid(buf) then
        return true
      end
      listener(event.data)
    end,
  })
end

---@param buf integer
---@param id string
---@param listener fun(task: squadls.Task) Called at each change of that task, for as long as buf exists.
function M.on_task(buf, id, listener)
  M.listen(buf, { 'SquadlsTask' }, function(task)
    if task.id == id then
      listener(task)
    end
  end)
end

---Returns a function that has work done soon, once for a burst of calls.
---@param work fun()
---@return fun()
function M.batched(work)
  local due = false
  return function()
    if not due then
      due = true
      vim.defer_fn(function()
        due = false
        work()
      end, 30)
    end
  end
end

return M
