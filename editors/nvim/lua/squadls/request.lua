-- Reads the ++options at the start of what the user has typed for the squad.
local notify = require('squadls.ui.notify')

local M = {}

---@alias squadls.Option 'plan'|'attempts='|'agent='|'file='

---@type table<string, squadls.Option[]>
M.options = { delegate = { 'plan', 'attempts=', 'agent=', 'file=' }, message = { 'file=' } }

---@class squadls.Request
---@field text string
---@field plan? boolean
---@field attempts? integer
---@field agent? string
---@field attachments? { uri: string, range?: lsp.Range }[]

---@param text string
---@return string word Up to the first space that has no backslash before it.
---@return string rest
local function first_word(text)
  local word = vim.fn.matchstr(text, [=[^\%(\\ \|[^[:space:]]\)*]=])
  return (word:gsub('\\ ', ' ')), vim.trim(text:sub(#word + 1))
end

---Tells the user, and returns nil, if an option is wrong.
---@param typed string
---@param allowed squadls.Option[]
---@return squadls.Request?
function M.parse(typed, allowed)
  local request = { text = vim.trim(typed) } ---@type squadls.Request
  while true do
    local word, rest = first_word(request.text)
    local name, value = word:match('^%+%+(%a+=?)(.*)')
    if not vim.list_contains(allowed, name) then
      return request -- The text may well begin with "++i".
    elseif name == 'plan' and value == '' then
      request.plan = true
    elseif name == 'attempts=' and value:find('^%d+$') then
      request.attempts = tonumber(value)
    elseif name == 'agent=' and value ~= '' then
      request.agent = value
    elseif name == 'file=' and value ~= '' then
      local uri = vim.uri_from_fname(vim.fn.fnamemodify(value, ':p'))
      request.attachments = vim.list_extend(request.attachments or {}, { { uri = uri } })
    else
      notify.error(('Cannot read %s; see :help squadls-options'):format(word))
      return nil
    end
    request.text = rest
  end
end

---@param task squadls.Task
---@param asked squadls.Request
---@param lines squadls.Lines? They are attached too.
---@return table params Those that steer, revise and answer have in common.
function M.message(task, asked, lines)
  local attachments = lines and vim.list_extend({ lines() }, asked.attachments or {}) or asked.attachments
  return { workspace = task.workspace, id = task.id, text = asked.text, attachments = attachments }
end

---@param option squadls.Option
---@param value string?
---@return string word As it is typed.
function M.word(option, value)
  return '++' .. option .. (value or ''):gsub(' ', '\\ ')
end

---@param lead string
---@param allowed squadls.Option[]
---@return string[]
function M.complete(lead, allowed)
  local path = vim.list_contains(allowed, 'file=') and lead:match('^%+%+file=(.*)')
  if path then
    return vim.tbl_map(function(file)
      return M.word('file=', file)
    end, vim.fn.getcompletion(path, 'file'))
  end
  return vim.tbl_map(M.word, allowed)
end

return M
