-- :Squad, its subcommands, and their completion.
local accept = require('squadls.accept').accept
local actions = require('squadls.actions')
local attempts = require('squadls.views.attempts')
local log = require('squadls.views.log')
local marks = require('squadls.marks')
local notify = require('squadls.ui.notify')
local project = require('squadls.project')
local prompt = require('squadls.ui.prompt')
local question = require('squadls.question')
local request = require('squadls.request')
local review = require('squadls.review')
local server = require('squadls.server')
local tasks = require('squadls.tasks')
local view = require('squadls.ui.view')

local M = {}

---@class squadls.Subcommand
---@field run function Gets the task if there is `on`, and then the text and the range's lines. With `on`, the bang too.
---@field on? fun(task: squadls.Task): boolean The tasks that it offers.
---@field in_any_state? boolean Whether it also suits a task in front that it does not offer.
---@field words? string[] What may follow an id.
---@field options? squadls.Option[] Any text may follow, and start with these.

---@param action string
---@return fun(task: squadls.Task): boolean
local function can(action)
  return function(task)
    return tasks.can(task, action)
  end
end

---@param task squadls.Task
---@param what string
---@param force boolean
local function accept_part(task, what, _, force)
  if what ~= 'file' and what ~= 'hunk' then
    return accept(task, { force = force, markers = what == 'markers' })
  end
  local open = review.of(task.id)
  if not open or open.tab.page ~= vim.api.nvim_get_current_tabpage() then
    return notify.error('A file or a hunk is accepted from the review; open it with :Squad diff')
  end
  require('squadls.review.keys').accept(open, what, force)
end

local message = request.options.message

---@type table<string, squadls.Subcommand>
local subcommands = {
  delegate = { run = actions.delegate, options = request.options.delegate },
  ask = { run = require('squadls.views.chat').ask, options = message },
  review = { run = actions.review },
  check = {
    run = function()
      require('squadls.views.check').open()
    end,
  },
  tasks = { run = require('squadls.views.tasks').open },
  log = { run = log.open, on = tasks.is_open, in_any_state = true },
  diff = {
    run = review.open,
    on = function(task)
      return #task.files > 0 and tasks.is_open(task)
    end,
    in_any_state = true,
  },
  accept = { run = accept_part, on = can('accept'), words = { 'file', 'hunk', 'markers' } },
  restore = { run = actions.restore, on = can('restore') },
  revise = {
    run = actions.revise,
    on = function(task)
      return tasks.can(task, 'revise') and tasks.is_open(task)
    end,
    in_any_state = true,
    options = message,
  },
  followup = {
    run = actions.revise,
    on = function(task)
      return task.state == 'accepted'
    end,
    options = message,
  },
  steer = { run = actions.steer, on = can('steer'), options = message },
  attempts = {
    run = attempts.open,
    on = function(task)
      return task.attempts ~= nil and tasks.is_open(task)
    end,
    in_any_state = true,
  },
  answer = { run = question.answer, on = can('answer'), options = message },
  cancel = { run = actions.cancel, on = can('cancel') },
  discard = {
    run = function(task, _, _, force)
      actions.discard(task, force)
    end,
    on = can('discard'),
  },
  revert = { run = actions.revert, on = can('revert') },
  pr = { run = actions.pr, on = can('pr') },
  squads = { run = require('squadls.views.squads').open },
  skills = { run = require('squadls.views.skills').open },
  wiki = { run = require('squadls.wiki').search },
  tool = { run = require('squadls.tools').show },
  model = {
    run = function()
      require('squadls.model').choose(project.workspace())
    end,
  },
  build = { run = require('squadls.build').run },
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
---@param text string
---@param lines squadls.Lines?
---@param bang boolean
local function run_on_task(name, text, lines, bang)
  local subcommand = subcommands[name]
  local function run(task)
    subcommand.run(task, text, lines, bang)
  end
  local row, marked = view.item(), tasks.find(marks.at_cursor())
  local here = tasks.find(vim.b.squadls_task or row and row.id) or marked and subcommand.on(marked) and marked
  tasks.load(project.workspace(), function()
    local word, rest = text:match('^(%S*)%s*(.*)')
    local named = tasks.find(word)
    text = named and rest or text
    if text ~= '' and not subcommand.options and not vim.list_contains(subcommand.words or {}, text) then
      return notify.error(('There is no task %s; :Squad tasks lists them'):format(text))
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

---@param command vim.api.keyset.create_user_command.command_args
function M.run(command)
  local name, text = command.args:match('^(%S*)%s*(.-)%s*$')
  local subcommand = subcommands[name == '' and 'tasks' or name]
  if not subcommand then
    return notify.error(('There is no :Squad %s; see :help :Squad'):format(name))
  elseif command.range > 0 and not project.is_file(0) then
    return notify.error('A range must be in a file; name this buffer, or leave the range out')
  end
  local lines = command.range > 0 and project.lines(command.line1, command.line2) or nil
  if subcommand.on then
    run_on_task(name, text, lines, command.bang)
  else
    subcommand.run(text, lines)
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
