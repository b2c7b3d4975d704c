-- The API keys that the user has typed, by the variable in which the server expects each.
local state = require('squadls.state')

local M = {}

---@return table<string, string>
function M.all()
  return state.read('keys') or {}
end

---@param variable string
---@param key string
function M.store(variable, key)
  state.write('keys', vim.tbl_extend('force', M.all(), { [variable] = key }))
end

function M.forget()
  state.write('keys', nil)
end

---Has the keys in the environment while spawn runs. Given as an option, they could land in Neovim's LSP log.
---@generic T
---@param spawn fun(): T
---@return T
function M.lend(spawn)
  local keys, before = M.all(), vim.fn.environ()
  for variable, key in pairs(keys) do
    vim.env[variable] = key
  end
  local ok, result = pcall(spawn)
  for variable in pairs(keys) do
    vim.env[variable] = before[variable]
  end
  assert(ok, result)
  return result
end

return M
