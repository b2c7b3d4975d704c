-- The attempts of a task that was tried several times, and the diff of each.
local Page = require('squadls.ui.page')
local actions = require('squadls.actions')
local events = require('squadls.events')
local format = require('squadls.ui.format')
local notify = require('squadls.ui.notify')
local server = require('squadls.server')
local tasks = require('squadls.tasks')
local view = require('squadls.ui.view')

local M = {}

local min_column = 26

local line_groups = { ['+'] = 'SquadlsAdded', ['-'] = 'SquadlsRemoved', ['@'] = 'SquadlsDim' }

---@param task squadls.Task
---@return squadls.Page
local function render(task)
  local page = Page.new():hints({ '<CR>', 'diff' }, { 'S', 'side by side' }, { 'T', 'take' }, { 'q', 'close' })
  for _, attempt in ipairs(task.attempts) do
    local icon, group = format.state(attempt)
    local row = { id = attempt.number, attempt = attempt }
    page:gap():add({ { icon .. ' ', group }, { attempt.label, attempt.chosen and 'SquadlsTitle' or nil } }, row)
    for _, line in ipairs({ attempt.verdict or '', attempt.proof and attempt.proof.summary or '' }) do
      if line ~= '' then
        page:add({ { '  ' .. line, 'SquadlsDim' } }, row)
      end
    end
  end
  return page
end

---@param attempt squadls.Attempt
---@param buf integer
---@return squadls.Page page Wrapped already, so that its lines can be counted.
local function evidence(attempt, buf)
  local page, width = Page.new(), vim.fn.winwidth(vim.fn.bufwinid(buf)) - 1
  local function add(text, group)
    page:text(table.concat(format.wrap(text or '', width), '\n'), group)
  end
  add(attempt.label, select(2, format.state(attempt)))
  add(attempt.verdict, 'SquadlsDim')
  add(attempt.summary)
  return page:gap()
end

---@param task squadls.Task
---@param attempt squadls.Attempt
---@param buf integer
---@param page squadls.Page What comes before the diff.
local function show_diff(task, attempt, buf, page)
  view.winbar(vim.fn.bufwinid(buf), ('attempt %d'):format(attempt.number), { { 'T', 'take' } })
  local function draw(patch)
    local in_header = false
    for line in vim.gsplit(patch, '\n', { trimempty = true }) do
      local path = line:match('^diff %-%-git (.*)')
      in_header = path ~= nil or in_header and not line:find('^@@')
      if path then
        page:text(path:match(' b/(.*)') or path, 'SquadlsTitle')
      elseif not in_header or not (line:find('^index ') or line:find('^[-+][-+][-+] ')) then
        page:text(line, line_groups[line:sub(1, 1)])
      end
    end
    page:draw(buf)
  end
  server.request('squadls/tasks/diff', { id = task.id, attempt = attempt.number }, function(diff)
    draw(diff.patch ~= '' and diff.patch or 'It has changed no files.')
  end, function(failure)
    draw(failure.message)
  end)
end

---@param task squadls.Task
---@param attempt squadls.Attempt
local function open_diff(task, attempt)
  local function take()
    view.close(vim.api.nvim_get_current_buf())
    actions.take(task, attempt.number)
  end
  local name = ('%s/attempt/%d'):format(task.id, attempt.number)
  local buf = view.open({ name = name, task = task, beside = true, keys = { { 'T', 'Take this attempt', take } } })
  show_diff(task, attempt, buf, evidence(attempt, buf))
end

---Opens a tab with a column for each attempt or, on a narrow screen, a row.
---@param task squadls.Task
local function compare(task)
  local tab ---@type squadls.Tab?
  local function close()
    view.close_tab(tab --[[@as squadls.Tab]])
  end
  local split, bufs = vim.o.columns / #task.attempts >= min_column and 'right' or 'below', {}
  for number, attempt in ipairs(task.attempts) do
    local function take()
      close()
      actions.take(task, attempt.number)
    end
    local name, keys =
      ('%s/compare/attempt %d'):format(task.id, number), { { 'T', 'Take it', take }, { 'q', 'Close', close } }
    view.close(view.find(name))
    bufs[number] = view.buffer({ name = name, task = task, keys = keys })
    vim.bo[bufs[number]].bufhidden = 'wipe'
    if tab then
      vim.api.nvim_open_win(bufs[number], false, { win = -1, split = split })
    end
    tab = tab or view.tab(bufs[number])
    view.dress(vim.fn.bufwinid(bufs[number]))
    vim.cmd.wincmd('=')
  end
  local pages, height = {}, 0
  for number, attempt in ipairs(task.attempts) do
    pages[number] = evidence(attempt, bufs[number])
    height = math.max(height, #pages[number].lines)
  end
  for number, attempt in ipairs(task.attempts) do
    while split == 'right' and #pages[number].lines < height do
      pages[number]:gap() -- The diffs start level.
    end
    show_diff(task, attempt, bufs[number], pages[number])
  end
end

---@param task squadls.Task
function M.open(task)
  if not task.attempts then
    return notify.info(('Task %s was tried only once'):format(task.id))
  end
  local diff = view.on_item(function(row)
    open_diff(task, row.attempt)
  end)
  local take = view.on_item(function(row)
    actions.take(task, row.attempt.number)
  end)
  local keys = {
    { '<CR>', "Read the attempt's diff", diff },
    { 'S', 'See all side by side', tasks.bind(task, compare) },
    { 'T', "Take it as the task's change", take },
  }
  local buf, is_new = view.open({ name = task.id .. '/attempts', task = task, keys = keys })
  if not is_new then
    return
  end
  render(tasks.latest(task)):draw(buf)
  vim.fn.setpos('.', { buf, 3, 1, 0 })
  events.on_task(buf, task.id, function(changed)
    render(changed):draw(buf)
  end)
end

return M
