-- Builds the program in the plugin's own checkout. vim.pack builds nothing, and lazy.nvim ends a build after two minutes.
local Page = require('squadls.ui.page')
local config = require('squadls.config')
local notify = require('squadls.ui.notify')
local server = require('squadls.server')
local view = require('squadls.ui.view')

local M = {}

local is_running = false

---@return string advice For a user who lacks the program.
function M.advice()
  return is_running and 'Building squadls, which takes some minutes the first time…'
    or 'squadls is not installed; :Squad build builds it, with Go and make'
end

---@param done vim.SystemCompleted
local function finish(done)
  is_running = false
  if done.code ~= 0 then
    local page = Page.new():text('✗ The build failed in ' .. config.root, 'SquadlsBad'):gap()
    return page:text(done.stdout .. done.stderr):draw((view.open({ name = 'build' })))
  end
  server.restart(function()
    notify.info('squadls is built; select some code and run :Squad delegate')
  end)
end

function M.run()
  if vim.fn.executable('go') == 0 or vim.fn.executable('make') == 0 then
    return notify.error('Building squadls needs Go 1.26 and make on PATH')
  elseif not is_running then
    is_running = true
    vim.system({ 'make', 'build' }, { cwd = config.root, text = true }, vim.schedule_wrap(finish))
  end
  notify.info(M.advice())
end

return M
