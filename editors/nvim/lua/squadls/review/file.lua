-- A changed file as the review shows it: what is left to accept of it.
local M = {}

---@alias squadls.Side 'before'|'after'

---@class squadls.OpenHunk: squadls.Hunk Its beforeLine counts the accepted hunks in.
---@field index? integer The server's. A file that cannot be taken in parts is one hunk, with none.
---@field originalLine integer Its beforeLine without them.

---@class squadls.ShownFile
---@field path string
---@field lines table<squadls.Side, string[]?> A side that has no text is missing.
---@field hunks squadls.OpenHunk[]
---@field accepted squadls.Hunk[]

---@param text string|vim.NIL|nil
---@return string[]?
function M.lines(text)
  if type(text) ~= 'string' then
    return nil
  end
  return vim.split(text:gsub('^\239\187\191', ''):gsub('\r?\n$', ''), '\r?\n')
end

---@param file squadls.FileDiff
---@param task squadls.Task Once that is accepted, all of its change shows again.
---@return squadls.ShownFile
function M.of(file, task)
  local is_open = task.state ~= 'accepted'
  local before, after = M.lines(is_open and file.withAccepted or file.before), M.lines(file.after)
  local shown = { path = file.path, lines = { before = before, after = after }, hunks = {}, accepted = {} }
  local hunks, shift = file.hunks, 0
  if #hunks == 0 and not (after and file.before == file.after) then
    local accepted = vim.iter(task.files):any(function(other)
      return other.path == file.path and other.accepted
    end)
    local whole = { beforeLine = 1, beforeCount = #(before or {}), afterLine = 1, afterCount = #(after or {}) }
    hunks = { vim.tbl_extend('force', whole, { accepted = accepted }) }
  end
  for number, hunk in ipairs(hunks) do
    if hunk.accepted and is_open then
      shift = shift + hunk.afterCount - hunk.beforeCount
      table.insert(shown.accepted, hunk)
    else
      local place = { beforeLine = hunk.beforeLine + shift, originalLine = hunk.beforeLine }
      place.index = hunks == file.hunks and number - 1 or nil
      table.insert(shown.hunks, vim.tbl_extend('force', hunk, place))
    end
  end
  if #shown.hunks == 0 then
    shown.lines.before = after
  end
  return shown
end

---A hunk that has no lines on a side is marked on the line that follows it, or else the last.
---@param file squadls.ShownFile
---@param hunk squadls.Hunk
---@param side squadls.Side
---@return integer first
---@return integer last
function M.span(file, hunk, side)
  local first = math.min(hunk[side .. 'Line'], #(file.lines[side] or { '' }))
  return first, first + math.max(hunk[side .. 'Count'], 1) - 1
end

---@param file squadls.ShownFile
---@param line integer
---@param side squadls.Side
---@return squadls.OpenHunk?
function M.hunk_at(file, line, side)
  return vim.iter(file.hunks):find(function(hunk)
    local first, last = M.span(file, hunk, side)
    return first <= line and line <= last
  end)
end

---Returns the line of the other side that stands beside a line, or else above it.
---@param hunks squadls.Hunk[]
---@param line integer
---@param side squadls.Side
---@return integer
function M.across(hunks, line, side)
  local other, shift = side == 'after' and 'before' or 'after', 0
  for _, hunk in ipairs(hunks) do
    local first, count = hunk[side .. 'Line'], hunk[side .. 'Count']
    if line < first then
      break
    elseif line < first + count then
      return math.max(1, hunk[other .. 'Line'] + math.min(line - first, hunk[other .. 'Count'] - 1))
    end
    shift = shift + hunk[other .. 'Count'] - count
  end
  return line + shift
end

return M
