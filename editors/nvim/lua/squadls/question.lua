-- Answers an agent's question, or its request to approve a call or a plan.
local Page = require('squadls.ui.page')
local actions = require('squadls.actions')
local box = require('squadls.box')
local events = require('squadls.events')
local format = require('squadls.ui.format')
local notify = require('squadls.ui.notify')
local plan = require('squadls.plan')
local prompt = require('squadls.ui.prompt')
local request = require('squadls.request')
local view = require('squadls.ui.view')

local M = {}

---@param task squadls.Task With the question that the user saw, so that a late answer cannot meet the next.
---@param asked squadls.Request
---@param lines? squadls.Lines
---@param sent? squadls.Sent
local function send(task, asked, lines, sent)
  local params, edited = request.message(task, asked, lines), task.question.plan and plan.edited(task) or nil
  if edited and vim.trim(edited) == '' then
    notify.error('The plan is empty, so nothing was sent; write one, or undo your edit')
    return sent and sent(false)
  end
  params.question, params.plan = task.question.id, edited
  actions.start('squadls/tasks/answer', params, sent, function()
    if edited and edited == plan.edited(task) then
      plan.put_away(task)
    end
  end)
end

---Shows the whole call. It cannot be allowed before its end is on the screen.
---@param task squadls.Task
---@param question squadls.Question
local function approve(task, question)
  local function decide(answer)
    return function()
      if answer ~= 'deny' and vim.fn.line('w$') < vim.fn.line('$') then
        return notify.warn('Scroll to the end of the call before you allow it')
      end
      send(task, { text = answer })
    end
  end
  local page = Page.new()
  local wish = question.tool == 'network' and 'reach a host' or 'run ' .. question.tool
  local always = 'always ' .. (question.always or 'in this task')
  page:add({ { ('Task %s: %s'):format(task.id, task.title), 'SquadlsDim' } })
  page:gap():text(question.text):gap()
  page:hints({ 'a', 'allow once' }, { 'A', always }, { 'd', 'deny' }, { 'q', 'decide later' })
  local buf = view.open({
    name = ('%s/%d/approval'):format(task.id, question.id),
    task = task,
    keys = {
      { 'a', 'Allow this call', decide('allow') },
      { 'A', 'Always allow it', decide('always') },
      { 'd', 'Deny it', decide('deny') },
    },
  })
  page:draw(buf)
  view.winbar(vim.fn.bufwinid(buf), ('%s wants to %s'):format(question.agent, wish))
  -- It may also be answered elsewhere, or end with its task.
  events.on_task(buf, task.id, function(changed)
    if vim.tbl_get(changed, 'question', 'id') ~= question.id then
      view.close(buf)
    end
  end)
end

---Shows a plan or, if the user is in it, asks for their verdict.
---@param task squadls.Task
---@param write fun()
local function judge(task, write)
  local function decide()
    prompt.select('The plan of task ' .. task.id, { 'Approve it', 'Send it back…' }, tostring, function(choice)
      if choice == 'Approve it' then
        send(task, { text = 'approve' })
      else
        write()
      end
    end)
  end
  if plan.is_in_front(task) then
    decide()
  else
    plan.open(task, decide)
  end
end

---Answers with what is written already. An approval is still given where the whole call shows.
---@param task squadls.Task
---@param asked squadls.Request
---@param lines? squadls.Lines
---@param sent? squadls.Sent
function M.reply(task, asked, lines, sent)
  if not task.question.tool or vim.startswith(asked.text, 'deny') then
    return send(task, asked, lines, sent)
  elseif sent then
    sent(false)
    vim.cmd.stopinsert()
  end
  notify.when_idle(function()
    approve(task, task.question)
  end)
end

---@param task squadls.Task
---@param text string? What the user has typed after the command.
---@param lines squadls.Lines?
function M.answer(task, text, lines)
  local question = task.question
  if not question then
    return notify.warn(('Task %s has no question'):format(task.id))
  elseif question.tool then
    return M.reply(task, { text = text or '' })
  end

  local title = question.plan and 'What to change in the plan' or format.question(task)
  local function write()
    box.compose({
      key = 'answer ' .. task.id,
      title = title,
      task = task,
      options = not question.cost and request.options.message or nil,
      send = function(asked, sent)
        send(task, asked, lines, sent)
      end,
    }, text)
  end
  if lines or text and text ~= '' then
    return write()
  elseif question.plan then
    return judge(task, write)
  end
  if not prompt.fits(title .. ' <C-s> send  + attach  q close') then
    require('squadls.views.log').open(task) -- It ends with the whole question.
  end
  if #question.choices == 0 then
    return write()
  end
  prompt.select(title, vim.list_extend(vim.list_slice(question.choices), { '' }), function(choice)
    return choice ~= '' and choice or question.cost and 'Another cap…' or 'Something else…'
  end, function(choice)
    if choice == '' then
      return write()
    end
    send(task, { text = choice }) -- Not through the box: a model's words are no ++options.
  end)
end

return M
