-- Answers an agent's question, or its request to approve a call or a plan.
local Page = require('squadls.ui.page')
local box = require('squadls.box')
local events = require('squadls.events')
local format = require('squadls.ui.format')
local notify = require('squadls.ui.notify')
local plan = require('squadls.plan')
local prompt = require('squadls.ui.prompt')
local server = require('squadls.server')
local view = require('squadls.ui.view')

local M = {}

---@param task squadls.Task
---@param question integer The one that the user saw, so that a late answer cannot meet the next.
---@param text string
---@param sent? squadls.Sent
local function send(task, question, text, sent)
  sent = sent or function() end
  local function fail(failure)
    sent(false)
    notify.error(failure.message)
  end
  local edited = task.question.plan and plan.edited(task) or nil
  if edited and vim.trim(edited) == '' then
    return fail({ message = 'The plan is empty, so nothing was sent; write one, or undo your edit' })
  end
  server.request('squadls/tasks/answer', { id = task.id, question = question, text = text, plan = edited }, function()
    sent(true)
    if edited and edited == plan.edited(task) then
      plan.put_away(task)
    end
  end, fail)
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
      send(task, question.id, answer)
    end
  end
  local page = Page.new()
  local wish = question.tool == 'network' and 'reach a host' or 'run ' .. question.tool
  local always = 'always ' .. (question.always or 'in this task')
  page:add({ { ('%s wants to %s'):format(question.agent, wish), 'SquadlsTitle' } })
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
  -- It may also be answered elsewhere, or end with its task.
  events.listen(buf, { 'SquadlsTask' }, function(changed)
    if changed.id == task.id and vim.tbl_get(changed, 'question', 'id') ~= question.id then
      view.close(buf)
    end
  end)
end

---Shows a plan or, if the user is in it, asks for their verdict.
---@param task squadls.Task
---@param write fun(answer: string?)
local function judge(task, write)
  local function decide()
    prompt.select('The plan of task ' .. task.id, { 'Approve it', 'Send it back…' }, tostring, function(choice)
      if choice == 'Approve it' then
        send(task, task.question.id, 'approve')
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

---Answers with text from a chat's box. An approval is still given where the whole call shows.
---@param task squadls.Task
---@param text string
---@param sent squadls.Sent
function M.reply(task, text, sent)
  if task.question.tool and not vim.startswith(text, 'deny') then
    sent(false)
    vim.cmd.stopinsert()
    return notify.outside('i', function()
      approve(task, task.question)
    end)
  end
  send(task, task.question.id, text, sent)
end

---@param task squadls.Task
---@param text string? The answer, if the user has given one.
---@param seen integer? The question that text answers; the present one by default.
function M.answer(task, text, seen)
  local question = task.question
  if not question then
    return notify.warn(('Task %s has no question'):format(task.id))
  elseif question.tool and not vim.startswith(text or '', 'deny') then
    return approve(task, question)
  end

  local title = question.plan and 'What to change in the plan' or format.question(task)
  local function write(answer)
    box.compose({
      key = 'answer ' .. task.id,
      title = title,
      task = task,
      send = function(asked, sent)
        send(task, seen or question.id, asked.text, sent)
      end,
    }, answer)
  end
  if text and text ~= '' then
    return write(text)
  elseif question.plan then
    return judge(task, write)
  end
  if not prompt.fits(title .. ' <C-s> send  q close') then
    require('squadls.views.log').open(task) -- It ends with the whole question.
  end
  if #question.choices == 0 then
    return write()
  end
  prompt.select(title, vim.list_extend(vim.list_slice(question.choices), { '' }), function(choice)
    return choice ~= '' and choice or question.cost and 'Another cap…' or 'Something else…'
  end, write)
end

return M
