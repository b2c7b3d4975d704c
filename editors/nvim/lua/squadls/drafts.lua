-- Keeps what the user typed until the server has taken it, even across a crash.
local state = require('squadls.state')

local M = {}

---@param key string
---@return string
local function name(key)
  return vim.fn.sha256(key):sub(1, 16) .. '.json'
end

---@param key string
---@return any
function M.get(key)
  return state.read(name(key))
end

---@param key string
---@param value any Nil drops the draft.
function M.set(key, value)
  state.write(name(key), value)
end

return M
