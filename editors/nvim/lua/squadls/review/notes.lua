-- Remarks on lines of a change: the reviewers' findings, and the user's own comments.
local actions = require('squadls.actions')
local box = require('squadls.box')
local files = require('squadls.review.file')
local format = require('squadls.ui.format')
local server = require('squadls.server')

local M = {}

---@class squadls.Note
---@field path string
---@field line integer In the proposal.
---@field message string
---@field author string
---@field group string
---@field vetoes? boolean

---@param task squadls.Task
---@return squadls.Note[]
function M.findings(task)
  local all = {}
  for _, verdict in ipairs(task.reviews) do
    local vetoes = verdict.veto and not verdict.approved
    local about = { author = verdict.reviewer .. format.roles(verdict), vetoes = vetoes }
    about.group = vetoes and 'SquadlsWarning' or 'SquadlsWorking'
    for _, finding in ipairs(verdict.findings) do
      table.insert(all, vim.tbl_extend('force', finding, about, { line = math.max(finding.line, 1) }))
    end
  end
  return all
end

---@param review squadls.Review
---@param comment squadls.Comment
---@return integer line Of the proposal.
function M.line_of(review, comment)
  local file = comment.removed and review.diff.files[review:index_of(comment.path)]
  return file and files.across(file.hunks, comment.line, 'before') or comment.line
end

---@param review squadls.Review
---@return squadls.Note[] notes Those on the file that is shown.
function M.shown(review)
  local all = M.findings(review.task)
  for _, comment in ipairs(review.task.comments or {}) do
    if not comment.outdated then
      local about = { line = M.line_of(review, comment), group = 'SquadlsComment' }
      about.author = comment.removed and 'You, on the removed ' .. comment.code or 'You'
      table.insert(all, vim.tbl_extend('force', comment, about))
    end
  end
  return vim.tbl_filter(function(note)
    return note.path == review:file().path
  end, all)
end

---Asks for the comment on a line, in place of the one that it has. An empty one removes that.
---@param review squadls.Review
---@param place { path: string, line: integer, removed?: boolean, id?: integer }
function M.comment(review, place)
  local id, version = review.task.id, review.diff.version
  local earlier = place.id and place --[[@as squadls.Comment]]
    or vim.iter(review.task.comments or {}):find(function(other)
      return other.path == place.path and other.line == place.line and other.removed == place.removed
    end)
  local function drop_earlier()
    if earlier then
      server.request('squadls/tasks/uncomment', { id = id, comment = earlier.id })
    end
  end
  local function send(asked, sent)
    if asked.text == '' then
      sent(true)
      return drop_earlier()
    end
    local params = { id = id, version = version, path = place.path, line = place.line, removed = place.removed }
    actions.start(
      'squadls/tasks/comment',
      vim.tbl_extend('force', params, { message = asked.text }),
      sent,
      drop_earlier
    )
  end
  box.open({
    key = 'comment ' .. id .. (earlier and ' ' .. earlier.id or ''),
    title = ('Comment on %sline %d'):format(place.removed and 'removed ' or '', place.line),
    text = earlier and earlier.message,
    task = review.task,
    optional = true,
    send = send,
  })
end

---@param note squadls.Note
---@param buf integer
---@return vim.quickfix.entry
function M.quickfix_item(note, buf)
  return {
    bufnr = buf,
    module = format.line(note.path),
    lnum = note.line,
    type = note.vetoes and 'W' or 'I',
    text = format.line(note.author .. ': ' .. note.message),
  }
end

return M
