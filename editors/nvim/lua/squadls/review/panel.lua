-- The review's panel: the proof first, then the files, the verdicts and the notes.
local Page = require('squadls.ui.page')
local format = require('squadls.ui.format')
local notes = require('squadls.review.notes')
local tasks = require('squadls.tasks')
local view = require('squadls.ui.view')

local M = {}

---@class squadls.PanelRow
---@field path? string
---@field line? integer
---@field is_file? boolean
---@field in_project? boolean Its line is not one of the proposal's.
---@field comment? squadls.Comment
---@field conflict? squadls.Conflict
---@field all_tests? boolean

local max_check_lines = 15
local max_tests = 5 -- Of each group, until all are asked for.

---@param page squadls.Page
---@param title string
---@param detail string?
local function section(page, title, detail)
  page:gap():add({ { title, 'SquadlsTitle' }, { detail and ' ' .. detail or '', 'SquadlsDim' } })
end

---@param page squadls.Page
---@param review squadls.Review
local function tests(page, review)
  local group, count = nil, 0
  for _, test in ipairs(review.tests) do
    if test.group ~= group then
      group, count = test.group, 0
      page:add({ { group .. ':' } })
    end
    count = count + 1
    if count <= max_tests or review.all_tests then
      local place = test.path and (' %s:%d'):format(vim.fs.basename(test.path), test.line or 1)
      local row = test.path and { path = test.path, line = test.line or 1, in_project = not test.inDiff }
      page:add({ { '  ' }, { test.name, place and 'SquadlsLink' }, { place or '', 'SquadlsDim' } }, row)
    elseif count == max_tests + 1 then
      page:add({ { '  ' }, { 'and more…', 'SquadlsLink' } }, { all_tests = true })
    end
  end
end

---@param page squadls.Page
---@param review squadls.Review
local function proof(page, review)
  local task = review.task
  if task.proof then
    page:gap():text(task.proof.summary, format.proof_group(task.proof))
    tests(page, review)
  end
  if task.check then
    local passed = task.check.passed
    page:add({ { passed and '✓ ' or '✗ ', passed and 'SquadlsGood' or 'SquadlsBad' }, { task.check.command } })
  end
end

---@param page squadls.Page
---@param check squadls.Check
local function failure(page, check)
  local output = vim.split(vim.trim(check.output), '\n')
  section(page, "The end of the check's output")
  page:text(table.concat(output, '\n', math.max(1, #output - max_check_lines + 1)), 'SquadlsDim', '  ')
end

---@param page squadls.Page
---@param task squadls.Task
local function warnings(page, task)
  if task.error or task.unsaved or #task.warnings > 0 then
    page:gap():text(task.error or '', 'SquadlsBad')
  end
  for _, warning in ipairs(task.warnings) do
    if warning.kind == 'output' then
      page:text(warning.message, 'SquadlsDim')
    else
      page:text('! ' .. warning.message, 'SquadlsWarning')
    end
  end
  for _, conflict in ipairs(task.conflicts or {}) do
    local place = ('%s:%d'):format(conflict.path, conflict.line)
    page:add(
      { { '  ' }, { place, 'SquadlsLink' }, { ' ' .. (conflict.why or 'both versions') } },
      { conflict = conflict }
    )
  end
  if task.unsaved then
    page:text('! not saved yet: ' .. table.concat(task.unsaved, ', '), 'SquadlsWarning')
  end
end

---@param page squadls.Page
---@param review squadls.Review
local function files(page, review)
  section(page, 'Files', review.task.extent)
  for _, file in ipairs(review.task.files) do
    local shown, size = file.path == review:file().path, file.left or file
    local mark = file.accepted and '✓' or file.partlyAccepted and '◐' or file.status:sub(1, 1):upper()
    page:add({
      { shown and '▸ ' or '  ', 'SquadlsKey' },
      { mark .. ' ', (file.accepted or file.partlyAccepted) and 'SquadlsGood' or 'SquadlsDim' },
      { file.path, shown and 'SquadlsName' or nil },
      { size.added > 0 and ' +' .. size.added or '', file.accepted and 'SquadlsDim' or 'SquadlsAdded' },
      { size.removed > 0 and ' -' .. size.removed or '', file.accepted and 'SquadlsDim' or 'SquadlsRemoved' },
    }, { id = file.path, path = file.path, is_file = true })
  end
end

---@param page squadls.Page
---@param task squadls.Task
local function verdicts(page, task)
  if #task.reviews > 0 then
    section(page, 'Verdicts')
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
    for _, finding in ipairs(verdict.findings) do
      local place, row = ('%s:%d'):format(finding.path, finding.line), { path = finding.path, line = finding.line }
      page:add({ { '  ' }, { place, 'SquadlsLink' }, { ' ' .. finding.message, 'SquadlsDim' } }, row)
      if finding.command then
        page:text(('$ %s\n%s'):format(finding.command, finding.output or ''), 'SquadlsDim', '    ')
      end
    end
  end
end

---@param page squadls.Page
---@param review squadls.Review
local function comments(page, review)
  section(page, 'Your comments, not sent yet')
  for _, comment in ipairs(review.task.comments) do
    local row = { path = comment.path, line = notes.line_of(review, comment), comment = comment }
    page:add({
      { '  ' },
      { ('%s:%d'):format(comment.path, comment.line), 'SquadlsLink' },
      { comment.outdated and ' (outdated) ' or comment.removed and ' (removed) ' or ' ', 'SquadlsWarning' },
      { comment.message, 'SquadlsDim' },
    }, row)
  end
end

---@param review squadls.Review
function M.draw(review)
  local task, page = review.task, Page.new()
  local icon, group = format.state(task)
  page:add({ { task.title, 'SquadlsTitle' } })
  local state, cost = ('%s %s'):format(icon, task.state), format.cost(task, false)
  if vim.fn.strdisplaywidth(state .. ' · ' .. cost) < vim.fn.winwidth(review.wins.panel) then
    page:add({ { state, group }, { ' · ' .. cost, 'SquadlsDim' } })
  else
    page:text(state, group):text(cost, 'SquadlsDim') -- 'linebreak' would part a price at its point.
  end
  proof(page, review)
  warnings(page, task)
  files(page, review)
  if task.summary then
    page:gap():text(task.summary)
  end
  verdicts(page, task)
  if task.check and not task.check.passed then
    failure(page, task.check)
  end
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
  if task.comments then
    comments(page, review)
  end
  page:gap()
  if tasks.can(task, 'accept') then
    page:hints({ 'a', 'accept hunk' }, { 'ga', 'file' }, { 'A', 'all' })
    page:hints({ 'x', 'reject hunk' }, { 'X', 'file' }, { 'i', 'edit' })
  end
  if tasks.can(task, 'restore') then
    page:hints({ 'U', "restore the squad's change" })
  end
  page:hints({ 'c', 'comment' }, { 'r', 'revise' }, { 'q', 'close' })
  page:draw(review.panel)
  if vim.fn.winbufnr(review.wins.panel) == review.panel then
    local hints = { { 'g?', 'keys' } } -- The end of the page may be out of sight.
    table.insert(hints, 1, tasks.can(task, 'accept') and { 'A', 'accept' } or { 'q', 'close' })
    view.winbar(review.wins.panel, 'Task ' .. task.id, hints)
  end
end

return M
