-- What the server tells the plugin, and the code actions that the plugin takes over.
local events = require('squadls.events')
local notify = require('squadls.ui.notify')
local tasks = require('squadls.tasks')

local M = {}

---@type table<string, lsp.Handler>
M.methods = {
  ['squadls/tasks/didChange'] = function(_, task)
    tasks.update(task)
    require('squadls.marks').refresh()
  end,
  ['squadls/tasks/didReset'] = function(_, params)
    tasks.forget(params.workspace)
    require('squadls.marks').refresh()
    events.emit('SquadlsChange', { workspace = params.workspace, kinds = { 'tasks' } })
  end,
  ['squadls/tasks/event'] = function(_, params)
    events.emit('SquadlsLog', params)
  end,
  ['squadls/didChange'] = function(_, params)
    events.emit('SquadlsChange', params)
  end,
  ['squadls/tasks/show'] = function(_, params)
    tasks.get(params.id, require('squadls.actions').show)
  end,
  ['window/showMessage'] = function(_, params)
    local show = ({ notify.error, notify.warn })[params.type] or notify.whole
    show(params.message)
  end,
  -- Neovim's own prompt would take keys that are being typed, and cut the command that wants a host.
  ['window/showMessageRequest'] = function(_, params)
    local request = coroutine.running()
    local choices = vim.fn.map(params.actions or {}, 'v:val.title')
    require('squadls.ui.dialog').ask('The sandbox asks', params.message, choices, function(choice)
      coroutine.resume(request, choice and { title = choice } or vim.NIL)
    end)
    return coroutine.yield()
  end,
}

---@type table<string, fun(command: lsp.Command)>
M.commands = {
  -- If a review is open, only the diff that it shows may be accepted.
  ['squadls.accept'] = function(command)
    local argument = assert(command.arguments)[1] --[[@as { id: string, force?: boolean, markers?: boolean }]]
    tasks.get(argument.id, function(task)
      -- An override is asked about, since a menu cannot show the objections. Force comes only after that.
      require('squadls.accept').accept(task, { force = argument.force, markers = argument.markers })
    end)
  end,
  -- A menu cannot show the whole call that an approval is for, and the server lacks the edits to a plan.
  ['squadls.answer'] = function(command)
    local argument = assert(command.arguments)[1] --[[@as { id: string, question: integer, text: string }]]
    tasks.get(argument.id, function(task)
      local question = task.question or {}
      if question.id == argument.question and (question.tool or require('squadls.plan').edited(task)) then
        require('squadls.question').reply(task, { text = argument.text })
      else
        require('squadls.server').request('workspace/executeCommand', command)
      end
    end)
  end,
}

return M
