-- A request that may take long, in a view whose closing stops it.
local Page = require('squadls.ui.page')
local notify = require('squadls.ui.notify')
local server = require('squadls.server')
local view = require('squadls.ui.view')

local M = {}

local patience = 400 -- Milliseconds for which a request gets no view, unless that is to show its result.

---@param buf integer
---@param step string
local function draw(buf, step)
  Page.new():text('● ' .. step, 'SquadlsWorking'):gap():hints({ 'q', 'stop' }):draw(buf)
end

---@param name string
---@return integer buf
local function open(name)
  view.close(view.find(name))
  local buf = view.open({ name = name })
  draw(buf, name .. '…')
  return buf
end

---Shows a request's progress, and then its result.
---@param name string
---@param method string
---@param params table
---@param render fun(result: any): squadls.Page
---@param over? fun() Called once, when it has ended or been stopped.
function M.show(name, method, params, render, over)
  local buf, is_over = open(name), false
  local progress = vim.api.nvim_create_autocmd('LspProgress', {
    callback = function(event)
      local step = event.data.params
      if step.token == params.workDoneToken and step.value.message then
        draw(buf, step.value.message)
      end
    end,
  })
  local function finish()
    if not is_over then
      is_over = true
      vim.api.nvim_del_autocmd(progress)
      vim.schedule(over or function() end)
    end
  end
  local cancel = server.request(method, params, function(result)
    render(result):draw(buf)
    finish()
  end, function(failure)
    Page.new():text(failure.message, 'SquadlsBad'):draw(buf)
    finish()
  end)
  vim.api.nvim_create_autocmd('BufWipeout', {
    buffer = buf,
    callback = function()
      cancel()
      finish()
    end,
  })
end

---Has a view only while the answer is late.
---@param name string
---@param method string
---@param params table
---@param done fun(result: any)
function M.request(name, method, params, done)
  local buf, is_over ---@type integer?, boolean?
  local function finish(use, reply)
    is_over = true
    view.close(buf)
    use(reply)
  end
  local cancel = server.request(method, params, function(result)
    finish(done, result)
  end, function(failure)
    finish(notify.error, failure.message)
  end)
  vim.defer_fn(function()
    if not is_over and notify.is_idle() then
      buf = open(name)
      vim.api.nvim_create_autocmd('BufWipeout', { buffer = buf, callback = cancel })
    end
  end, patience)
end

return M
