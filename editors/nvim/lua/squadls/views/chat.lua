-- A conversation with the orchestrator, with the box for the next message below it.
local Page = require('squadls.ui.page')
local actions = require('squadls.actions')
local box = require('squadls.box')
local format = require('squadls.ui.format')
local log = require('squadls.views.log')
local project = require('squadls.project')
local question = require('squadls.question')
local request = require('squadls.request')
local tasks = require('squadls.tasks')
local view = require('squadls.ui.view')

local M = {}

local welcome = [[
Ask about this project, or say what you want done.
The orchestrator reads your files, and hands changes to a squad. Nothing changes until you accept.]]

local input ---@type integer? The box's buffer.

---@return squadls.Task? conversation The one that is shown, unless it has been discarded.
local function shown()
  local buf = view.find('chat')
  local task = buf and tasks.find(vim.b[buf].squadls_task)
  return task and tasks.is_open(task) and task or nil
end

---A message answers a question, reaches a reply that is under way, or asks anew.
---@param conversation fun(): squadls.Task?
---@param lines squadls.Lines? They go with the first message that is taken.
---@return squadls.Form
local function form(conversation, lines)
  local workspace = (conversation() or {}).workspace or project.workspace()
  local function send(asked, sent)
    local task = conversation()
    local function note(taken)
      lines = not taken and lines or nil
      sent(taken)
    end
    if task and task.question then
      return question.reply(task, asked, lines, note)
    elseif task and tasks.is_active(task) then
      return actions.tell(task, asked, lines, note)
    end
    local params = { workspace = workspace, id = task and task.id, prompt = asked.text, location = lines and lines() }
    params.attachments = asked.attachments
    actions.start('squadls/ask', params, note, M.open)
  end
  return {
    key = 'ask ' .. workspace,
    title = 'Ask' .. format.place(lines),
    options = request.options.message,
    send = send,
  }
end

local function write()
  if input and vim.fn.win_gotoid(vim.fn.bufwinid(input)) == 1 then
    vim.cmd.startinsert({ bang = true })
  end
end

---@param buf integer The conversation's.
---@param lines squadls.Lines?
local function dock(buf, lines)
  local earlier, win = input, vim.api.nvim_get_current_win()
  input = nil
  view.close(earlier)
  local docked = box.open(vim.tbl_extend('force', form(shown, lines), { under = vim.fn.bufwinid(buf) }))
  input, vim.b[docked].squadls_root = docked, vim.b[buf].squadls_root
  vim.fn.win_gotoid(win)
  -- The two close together.
  for one, other in pairs({ [buf] = docked, [docked] = buf }) do
    vim.api.nvim_create_autocmd('BufWipeout', {
      buffer = one,
      callback = vim.schedule_wrap(function()
        if input == docked then
          view.close(other)
        end
      end),
    })
  end
end

---@param action fun(task: squadls.Task)
---@return fun()
local function on_task(action)
  return function()
    local task = shown()
    if task then
      action(task)
    end
  end
end

---@param task squadls.Task? A new conversation, by default.
---@return integer buf
function M.open(task)
  local buf = view.find('chat')
  local is_there = buf and vim.fn.bufwinid(buf) > 0 and vim.api.nvim_get_current_buf() == input
  if not buf or not is_there then
    local is_new
    buf, is_new = view.open({
      name = 'chat',
      beside = true,
      keys = {
        { 'i', 'Write a message', write },
        { 'r', 'Write a message', write },
        { '<CR>', 'Answer the question', on_task(actions.show) },
        { 'x', 'Stop the reply', on_task(actions.cancel) },
        { 'o', 'Start a new conversation', M.open },
        { 'D', 'Discard this one', on_task(actions.discard) },
      },
    })
    if is_new then
      view.winbar(vim.fn.bufwinid(buf), 'Orchestrator', { { 'o', 'new' }, { 'g?', 'keys' } })
      vim.b[buf].squadls_root = task and vim.uri_to_fname(task.workspace) or vim.b[buf].squadls_root
      dock(buf)
    end
  end
  if not task then
    vim.b[buf].squadls_task = nil
    Page.new():text(welcome, 'SquadlsDim'):draw(buf)
  elseif vim.b[buf].squadls_task ~= task.id then
    log.follow(buf, task)
  end
  return buf
end

---Text goes on with the conversation that is given or in front, and otherwise starts one. With none, the chat opens.
---@param text string?
---@param lines squadls.Lines?
---@param conversation squadls.Task?
function M.ask(text, lines, conversation)
  local is_in_front = vim.b.squadls_view == 'chat' or vim.api.nvim_get_current_buf() == input
  local function open()
    dock(M.open(conversation or shown()), lines)
    write()
  end
  box.compose(
    form(function()
      return conversation or is_in_front and shown() or nil
    end, lines),
    text,
    open
  )
end

return M
