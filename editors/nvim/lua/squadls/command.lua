-- :Squad, its subcommands, and their completion.
local accept = require('squadls.accept').accept
local actions = require('squadls.actions')
local marks = require('squadls.marks')
local notify = require('squadls.ui.notify')
local project = require('squadls.project')
local prompt = require('squadls.ui.prompt')
local request = require('squadls.request')
local server = require('squadls.server')
local tasks = require('squadls.tasks')
local view = require('squadls.ui.view')

local M = {}

---@class squadls.Call
---@field text string What follows the subcommand, and the task's id.
---@field bang boolean
---@field location? lsp.Location
---@field task squadls.Task Set if the subcommand has `on`.

---@class squadls.Subcommand
---@field run fun(call: squadls.Call)
---@field on? fun(task: squadls.Task): boolean The tasks that it offers.
---@field in_any_state? boolean Whether it also suits a task in front that it does not offer.
---@field takes_text? boolean Whether more than an id may follow.
---@field words? string[] More to complete.
---@field options? squadls.Option[] Those that its text may start with.

---@param action string
---@return fun(task: squadls.Task): boolean
local function can(action)
  return function(task)
    return tasks.can(task, action)
  end
end

---@type table<string, squadls.Subcommand>
local subcommands = {
  delegate = {
    options = request.options.delegate,
    run = function(call)
      actions.delegate(call.text, call.location)
    end,
  },
  ask = {
    options = request.options.message,
    run = function(call)
      require('squadls.views.chat').ask(call.text, call.location)
    end,
  },
  review = {
    run = function(call)
      actions.review(call.text)
    end,
  },
  check = {
    run = function()
      require('squadls.views.check').open()
    end,
  },
  tasks = {
    run = function()
      require('squadls.views.tasks').open()
    end,
  },
  log = {
    on = tasks.is_open,
    in_any_state = true,
    run = function(call)
      require('squadls.views.log').open(call.task)
    end,
  },
  diff = {
    on = function(task)
      return #task.files > 0 and tasks.is_open(task)
    end,
    in_any_state = true,
    run = function(call)
      require('squadls.review').open(call.task)
    end,
  },
  accept = {
    on = can('accept'),
    words = { 'file', 'hunk', 'markers' },
    run = function(call)
      if call.text == '' or call.text == 'markers' then
        return accept(call.task, { force = call.bang, markers = call.text == 'markers' })
      end
      local review = require('squadls.review').of(call.task.id)
      if not review or review.tab.page ~= vim.api.nvim_get_current_tabpage() then
        return notify.error('A file or a hunk is accepted from the review; open it with :Squad diff')
      end
      require('squadls.review.keys').accept(review, call.text, call.bang)
    end,
  },
  restore = {
    on = can('restore'),
    run = function(call)
      actions.restore(call.task)
    end,
  },
  revise = {
    on = function(task)
      return tasks.can(task, 'revise') and tasks.is_open(task)
    end,
    in_any_state = true,
    takes_text = true,
    options = request.options.message,
    run = function(call)
      actions.revise(call.task, call.text)
    end,
  },
  followup = {
    on = function(task)
      return task.state == 'accepted'
    end,
    takes_text = true,
    options = request.options.message,
    run = function(call)
      actions.revise(call.task, call.text)
    end,
  },
  steer = {
    on = can('steer'),
    takes_text = true,
    options = request.options.message,
    run = function(call)
      actions.steer(call.task, call.text, call.location)
    end,
  },
  attempts = {
    on = function(task)
      return task.attempts ~= nil and tasks.is_open(task)
    end,
    in_any_state = true,
    run = function(call)
      require('squadls.views.attempts').open(call.task)
    end,
  },
  answer = {
    on = can('answer'),
    takes_text = true,
    run = function(call)
      require('squadls.question').answer(call.task, call.text)
    end,
  },
  cancel = {
    on = can('cancel'),
    run = function(call)
      actions.cancel(call.task)
    end,
  },
  discard = {
    on = can('discard'),
    run = function(call)
      actions.discard(call.task, call.bang)
    end,
  },
  revert = {
    on = can('revert'),
    run = function(call)
      actions.revert(call.task)
    end,
  },
  pr = {
    on = can('pr'),
    run = function(call)
      actions.pr(call.task)
    end,
  },
  squads = {
    run = function()
      require('squadls.views.squads').open()
    end,
  },
  skills = {
    run = function()
      require('squadls.views.skills').open()
    end,
  },
  wiki = {
    run = function(call)
      require('squadls.wiki').search(call.text)
    end,
  },
  tool = {
    run = function(call)
      local tools = require('squadls.tools')
      tools.run(call.text ~= '' and call.text or nil, nil, tools.show)
    end,
  },
  model = {
    run = function()
      require('squadls.model').choose(project.workspace())
    end,
  },
  restart = {
    run = function()
      server.restart(function()
        notify.info('squadls has restarted')
      end)
    end,
  },
}

---Runs a subcommand on the task that is named, or at the cursor, or the only one it fits, or picked.
---@param name string
---@param subcommand squadls.Subcommand
---@param call squadls.Call
local function run_on_task(name, subcommand, call)
  local function run(task)
    call.task = task
    subcommand.run(call)
  end
  local row, marked = view.item(), tasks.find(marks.at_cursor())
  local here = tasks.find(vim.b.squadls_task or row and row.id) or marked and subcommand.on(marked) and marked
  tasks.load(project.workspace(), function()
    local word, rest = call.text:match('^(%S*)%s*(.*)')
    local named = tasks.find(word)
    call.text = named and rest or call.text
    if call.text ~= '' and not subcommand.takes_text and not vim.list_contains(subcommand.words or {}, call.text) then
      return notify.error(('There is no task %s; :Squad tasks lists them'):format(call.text))
    end
    local fitting = tasks.list(subcommand.on)
    -- Another task than the one in front is never taken unasked.
    local suits = here and (subcommand.in_any_state or subcommand.on(here) or #fitting == 0)
    if named or suits or not here and #fitting == 1 then
      run(named or here or fitting[1])
    elseif #fitting == 0 then
      notify.warn(('There is no task for :Squad %s'):format(name))
    else
      prompt.select(':Squad ' .. name, fitting, function(task)
        return ('%s %-9s %s'):format(task.id, task.state, task.title)
      end, run)
    end
  end)
end

---@param first integer
---@param last integer
---@return lsp.Location
local function lines(first, last)
  -- A column past the end of a line means its end, in every encoding.
  local range = { start = { line = first - 1, character = 0 }, ['end'] = { line = last - 1, character = 2 ^ 30 } }
  return { uri = vim.uri_from_bufnr(0), range = range }
end

---@param command vim.api.keyset.create_user_command.command_args
function M.run(command)
  local name, text = command.args:match('^(%S*)%s*(.-)%s*$')
  local subcommand = subcommands[name == '' and 'tasks' or name]
  if not subcommand then
    return notify.error(('There is no :Squad %s; see :help :Squad'):format(name))
  elseif command.range > 0 and not project.is_file(0) then
    return notify.error('A range must be in a file; name this buffer, or leave the range out')
  end
  local call = { text = text, bang = command.bang }
  call.location = command.range > 0 and lines(command.line1, command.line2) or nil
  if subcommand.on then
    run_on_task(name, subcommand, call)
  else
    subcommand.run(call)
  end
end

---@param lead string
---@param line string The command line, up to the cursor.
---@return string[]
function M.complete(lead, line)
  local name, rest = line:match('Sq%a*!?%s+(%S+)%s+(.*)')
  local words, subcommand = {}, subcommands[name]
  if not name then
    words = vim.tbl_keys(subcommands)
    table.sort(words)
  elseif subcommand and subcommand.options and vim.startswith(lead, '+') then
    words = request.complete(lead, subcommand.options)
  elseif subcommand and subcommand.on and rest == lead then
    for _, task in ipairs(tasks.list(subcommand.on)) do
      table.insert(words, task.id)
    end
    vim.list_extend(words, subcommand.words or {})
  end
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, words)
end

return M
