-- Keeps what the user typed until the server has taken it, even across a crash.
local M = {}

local folder = vim.fs.joinpath(vim.fn.stdpath('state') --[[@as string]], 'squadls')

---@param key string
---@return string
local function path(key)
  return vim.fs.joinpath(folder, vim.fn.sha256(key):sub(1, 16) .. '.json')
end

---@param key string
---@return any
function M.get(key)
  local found, value = pcall(function()
    return vim.json.decode(vim.fn.readfile(path(key))[1])
  end)
  return found and value or nil
end

---@param key string
---@param value any Nil drops the draft.
function M.set(key, value)
  if value == nil then
    vim.fn.delete(path(key))
  else
    vim.fn.mkdir(folder, 'p', '0700')
    vim.fn.writefile({ vim.json.encode(value) }, path(key))
  end
end

---@class squadls.Draft
---@field key string
---@field prompt string
---@field text? string
---@field optional? boolean Whether it may be empty.

---Calls send with text, or else with what the user types at a prompt. The prompt
---offers the same text again until send has called sent.
---@param options squadls.Draft
---@param send fun(text: string, sent: fun())
function M.compose(options, send)
  local function submit(text)
    if not text or vim.trim(text) == '' and not options.optional then
      return
    end
    M.set(options.key, text)
    send(text, function()
      if M.get(options.key) == text then
        M.set(options.key, nil)
      end
    end)
  end
  if options.text and options.text ~= '' then
    submit(options.text)
  else
    require('squadls.ui.prompt').input(options.prompt, M.get(options.key), submit)
  end
end

return M
