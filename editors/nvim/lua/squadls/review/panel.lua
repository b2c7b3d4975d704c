-- The review's panel: the task, its files, the check, the verdicts, and the notes.
local Page = require('squadls.ui.page')
local format = require('squadls.ui.format')
local notes = require('squadls.review.notes')

local M = {}

local max_check_lines = 15

---@param page squadls.Page
---@param title string
local function section(page, title)
  page:gap():add({ { title, 'SquadlsTitle' } })
end

---@param page squadls.Page
---@param review squadls.Review
local function files(page, review)
  section(page, 'Files')
  for _, file in ipairs(review.task.files) do
    local shown = file.path == review:file().path
    local mark = file.accepted and '✓' or file.partlyAccepted and '◐' or file.status:sub(1, 1):upper()
    page:add({
      { shown and '▸ ' or '  ', 'SquadlsKey' },
      { mark .. ' ', (file.accepted or file.partlyAccepted) and 'SquadlsGood' or 'SquadlsDim' },
      { file.path, shown and 'SquadlsName' or nil },
      { file.added > 0 and ' +' .. file.added or '', 'SquadlsAdded' },
      { file.removed > 0 and ' -' .. file.removed or '', 'SquadlsRemoved' },
    }, { path = file.path })
  end
end

---@param page squadls.Page
---@param list squadls.Note[]|squadls.Finding[]
---@param group string
local function places(page, list, group)
  for _, note in ipairs(list) do
    local place = ('  %s:%d '):format(note.path, note.line)
    page:add({ { place, group }, { note.message, 'SquadlsDim' } }, { path = note.path, line = note.line })
    if note.command then
      page:text(('$ %s\n%s'):format(note.command, note.output or ''), 'SquadlsDim', '    ')
    end
  end
end

---@param page squadls.Page
---@param task squadls.Task
local function verdicts(page, task)
  if task.check or #task.reviews > 0 then
    section(page, 'Verdicts')
  end
  if task.check then
    local passed = task.check.passed
    page:add({ { passed and '✓ ' or '✗ ', passed and 'SquadlsGood' or 'SquadlsBad' }, { task.check.command } })
    if not passed then
      local output = vim.split(vim.trim(task.check.output), '\n')
      page:text(table.concat(output, '\n', math.max(1, #output - max_check_lines + 1)), 'SquadlsDim', '  ')
    end
  end
  if task.proof and task.proof.details then
    page:text(task.proof.details, nil, '  ')
  end
  for _, verdict in ipairs(task.reviews) do
    local approves = verdict.approved and not verdict.unjustified
    local group = approves and 'SquadlsGood' or 'SquadlsWarning'
    page:add({
      { approves and '✓ ' or '✗ ', group },
      { verdict.reviewer .. format.roles(verdict), 'SquadlsName' },
      { ' ' .. verdict.verdict, group },
    })
    page:text(verdict.comments, nil, '  ')
    for _, change in ipairs(verdict.testChanges or {}) do
      page:text(('On the tests in %s: %s'):format(change.path, change.reason), nil, '  ')
    end
    places(page, verdict.findings, 'SquadlsKey')
  end
end

---@param review squadls.Review
function M.draw(review)
  local task, page = review.task, Page.new()
  local icon, group = format.state(task)
  page:add({ { format.title(task, 200), 'SquadlsTitle' } })
  page:add({ { ('%s %s'):format(icon, task.state), group }, { ' · ' .. format.cost(task, false), 'SquadlsDim' } })
  if task.proof then
    page:gap():text(task.proof.summary, format.proof_group(task.proof))
  end
  local outcome = task.error or task.summary
  if outcome then
    page:gap():text(outcome, task.error and 'SquadlsBad')
  end
  for _, warning in ipairs(task.warnings) do
    if warning.kind == 'output' then
      page:text(warning.message, 'SquadlsDim')
    else
      page:text('! ' .. warning.message, 'SquadlsWarning')
    end
  end
  files(page, review)
  verdicts(page, task)
  if task.plan then
    section(page, 'Plan')
    page:text(task.plan)
  end
  if task.attempts then
    section(page, 'Attempts')
    for _, attempt in ipairs(task.attempts) do
      page:text(attempt.label, not attempt.chosen and 'SquadlsDim' or nil)
    end
    page:hints({ 'T', 'compare them' })
  end

  local comments = notes.comments(task.id)
  if #comments > 0 then
    section(page, 'Your comments, not sent yet')
    places(page, comments, 'SquadlsComment')
  end
  page:gap()
  if not task.ownChanges then
    page:hints({ 'a', 'accept hunk' }, { 'ga', 'file' }, { 'A', 'all' })
  end
  page:hints({ 'c', 'comment' }, { 'r', 'revise' }, { 'q', 'close' })
  page:draw(review.panel)
end

return M
