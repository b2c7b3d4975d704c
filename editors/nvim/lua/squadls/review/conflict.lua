-- A tab with the user's own file beside the squad's version, at a place that both have changed.
local events = require('squadls.events')
local files = require('squadls.review.file')
local format = require('squadls.ui.format')
local tasks = require('squadls.tasks')
local view = require('squadls.ui.view')

local M = {}

---@param task squadls.Task
---@param diff squadls.Diff
---@param conflict squadls.Conflict
---@return boolean opened False unless both versions are text.
function M.open(task, diff, conflict)
  local file = vim.iter(diff.files):find(function(other)
    return other.path == conflict.path
  end)
  local lines = file and files.lines(file.after)
  if not lines or conflict.line < 1 then
    return false
  end
  local name = ('%s/conflict/%s'):format(task.id, format.line(conflict.path))
  view.close(view.find(name))

  local buf, yours, tab ---@type integer, integer, squadls.Tab
  local function close()
    if vim.api.nvim_win_is_valid(yours) then
      vim.api.nvim_win_call(yours, vim.cmd.diffoff)
      vim.wo[yours][0].winbar = '' -- The file would show it in its next window.
    end
    view.close_tab(tab)
    view.close(buf)
  end
  local function accept(markers)
    return function()
      close()
      require('squadls.accept').accept(task, { markers = markers, version = diff.version })
    end
  end
  buf = view.buffer({
    name = name,
    task = task,
    keys = {
      { 'A', 'Accept again, after dp has put their lines in your file', accept() },
      { 'M', 'Accept, with conflict markers', accept(true) },
      { 'r', 'Revise', tasks.bind(task, require('squadls.actions').revise) },
      { 'q', 'Close', close },
    },
  })
  view.fill(buf, lines)
  view.colour(buf, conflict.path)
  tab = view.tab(buf)

  local own = vim.fn.bufadd(vim.fs.joinpath(vim.uri_to_fname(task.workspace), conflict.path))
  vim.bo[own].buflisted = true
  local theirs = vim.api.nvim_get_current_win()
  yours = vim.api.nvim_open_win(own, true, { split = 'left' })
  view.winbar(yours, 'yours ' .. conflict.path)
  view.winbar(theirs, 'theirs', { { 'dp', 'take' }, { 'M', 'markers' }, { 'g?', 'keys' } })
  vim.api.nvim_win_call(theirs, vim.cmd.diffthis)
  vim.cmd.diffthis()
  vim.cmd(('normal! %dGzvzz'):format(conflict.line)) -- 'cursorbind' brings the other side along.
  vim.api.nvim_set_current_win(theirs)

  vim.api.nvim_create_autocmd('BufWipeout', { buffer = buf, callback = vim.schedule_wrap(close) })
  vim.bo[buf].bufhidden = 'wipe'
  events.on_task(buf, task.id, function(changed)
    if not tasks.can(changed, 'accept') then
      close()
    end
  end)
  return true
end

return M
