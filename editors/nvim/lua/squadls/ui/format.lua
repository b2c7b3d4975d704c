-- Turns tasks, and text that others wrote, into what is safe and short enough to show.
local M = {}

for name, link in pairs({
  Title = 'Title',
  Dim = 'Comment',
  Key = 'Special',
  Name = 'Identifier',
  Working = 'DiagnosticInfo',
  Good = 'DiagnosticOk',
  Warning = 'DiagnosticWarn',
  Bad = 'DiagnosticError',
  Comment = 'DiagnosticHint',
  Added = 'Added',
  Removed = 'Removed',
  AddedLine = 'DiffAdd',
  RemovedLine = 'DiffDelete',
  Link = 'Underlined',
}) do
  vim.api.nvim_set_hl(0, 'Squadls' .. name, { link = link, default = true })
end

---Returns text as one line with no control characters, cut to width cells if that is given.
---@param text string
---@param width integer?
---@return string
function M.line(text, width)
  local line = text:gsub('\194[\128-\159]', ' '):gsub('[%z\1-\31\127]+', ' ')
  if not width or vim.fn.strdisplaywidth(line) <= width then
    return line
  end
  line = vim.fn.strcharpart(line, 0, width, true)
  while line ~= '' and vim.fn.strdisplaywidth(line) >= width do
    line = vim.fn.slice(line, 0, -1)
  end
  return line .. '…'
end

---Breaks text at spaces into lines of at most width cells, for places that do not wrap.
---@param text string
---@param width integer
---@return string[]
function M.wrap(text, width)
  local lines = {}
  for paragraph in vim.gsplit(vim.trim(text), '\n') do
    local line
    for word in M.line(paragraph):gmatch('[^ ]+') do
      if line and vim.fn.strdisplaywidth(line .. ' ' .. word) > width then
        table.insert(lines, line)
        line = nil
      end
      line = line and line .. ' ' .. word or word
    end
    table.insert(lines, line or '')
  end
  return lines
end

---@param lines squadls.Lines?
---@return string place Such as " calc.go:3-9", or nothing.
function M.place(lines)
  if not lines then
    return ''
  end
  local location = lines()
  local first, last = location.range.start.line + 1, location.range['end'].line + 1
  return (' %s:%d%s'):format(vim.fs.basename(vim.uri_to_fname(location.uri)), first, last > first and '-' .. last or '')
end

---@param task squadls.Task One that has a question.
---@return string
function M.question(task)
  local question = task.question --[[@as squadls.Question]]
  if question.plan then
    return ('%s has a plan: %s'):format(question.agent, task.plan)
  end
  return question.cost and question.text or ('%s asks: %s'):format(question.agent, question.text)
end

local states = {
  queued = { '○', 'SquadlsWorking' },
  running = { '●', 'SquadlsWorking' },
  reviewing = { '◐', 'SquadlsWorking' },
  waiting = { '○', 'SquadlsWorking' },
  ready = { '✓', 'SquadlsGood' },
  done = { '✓', 'SquadlsGood' },
  vetoed = { '✗', 'SquadlsWarning' },
  failed = { '✗', 'SquadlsBad' },
}

---@param proof squadls.Proof
---@return string group
function M.proof_group(proof)
  if proof.level == 'failed' then
    return 'SquadlsBad'
  end
  return (proof.stale or proof.changedFiles or proof.level == 'unchecked') and 'SquadlsWarning' or 'SquadlsGood'
end

---@param task squadls.Task|squadls.Attempt
---@return string icon
---@return string group
function M.state(task)
  local look = task.question and { '?', 'SquadlsWarning' } or states[task.state] or { '·', 'SquadlsDim' }
  return look[1], look[2]
end

---@param member { lead?: boolean, qa?: boolean }
---@return string marks Of the roles that hold a veto, each after a space.
function M.roles(member)
  return (member.lead and ' ⭐' or '') .. (member.qa and ' 🛡️' or '')
end

---@param stamp string In RFC 3339.
---@return number seconds Since the epoch.
function M.time(stamp)
  local year, month, day, hour, min, sec = stamp:match('(%d+)-(%d+)-(%d+)T(%d+):(%d+):(%d+)')
  local sign, hours, minutes = stamp:match('([+-])(%d%d):(%d%d)$')
  local offset = sign and tonumber(sign .. '60') * (hours * 60 + minutes) or 0
  -- os.time reads local time, so both sides of the difference are read that way.
  local now = os.time()
  local wall = os.time({ year = year, month = month, day = day, hour = hour, min = min, sec = sec, isdst = false })
  return now + wall - os.time(os.date('!*t', now) --[[@as osdateparam]]) - offset
end

---@param task squadls.Task
---@param running boolean
---@return string cost Such as "1m 05s · 12.3k tokens".
function M.cost(task, running)
  local seconds = math.max(0, (running and os.time() or M.time(task.updated)) - M.time(task.started))
  local tokens = task.usage.inputTokens + task.usage.outputTokens
  local time = seconds < 60 and ('%ds'):format(seconds) or ('%dm %02ds'):format(seconds / 60, seconds % 60)
  local dollars = task.usage.costText and ' · ' .. task.usage.costText or ''
  return ('%s · %s tokens%s'):format(time, tokens < 1000 and tokens or ('%.1fk'):format(tokens / 1000), dollars)
end

return M
