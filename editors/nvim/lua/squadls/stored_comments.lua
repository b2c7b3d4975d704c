-- Hands the server the unsent comments that an earlier release of the plugin kept by itself.
local drafts = require('squadls.drafts')
local notify = require('squadls.ui.notify')
local server = require('squadls.server')

local M = {}

---Each leaves the file once the server has it.
---@param task squadls.Task
function M.hand_over(task)
  local key = 'comments ' .. task.id
  local stored = task.state ~= 'discarded' and drafts.get(key)
  local comment = stored and table.remove(stored, 1)
  if not comment then
    return
  end
  local function go_on(now)
    drafts.set(key, #stored > 0 and stored or nil)
    M.hand_over(now)
  end
  local is_there = vim.iter(task.comments or {}):any(function(other)
    return other.path == comment.path and other.line == comment.line and other.message == vim.trim(comment.message)
  end)
  if is_there then
    return go_on(task)
  end
  local params = vim.tbl_extend('force', comment, { workspace = task.workspace, id = task.id })
  server.request('squadls/tasks/comment', params, go_on, function(failure)
    notify.error(('Your earlier comments on task %s wait for the next start: %s'):format(task.id, failure.message))
  end)
end

return M
