-- The API keys that the user has typed, by the variable in which the server expects each.
local M = {}

local folder = vim.fs.joinpath(vim.fn.stdpath('state') --[[@as string]], 'squadls')

M.path = vim.fs.joinpath(folder, 'keys')

---@return table<string, string>
function M.all()
  local found, keys = pcall(function()
    return vim.json.decode(vim.fn.readfile(M.path)[1])
  end)
  return found and keys or {}
end

---@param variable string
---@param key string
function M.store(variable, key)
  local text = vim.json.encode(vim.tbl_extend('force', M.all(), { [variable] = key }))
  vim.fn.mkdir(folder, 'p', '0700')
  -- Only its owner can read a temporary file, from its first byte on.
  local file, temporary = assert(vim.uv.fs_mkstemp(M.path .. '.XXXXXX'))
  assert(vim.uv.fs_write(file, text))
  assert(vim.uv.fs_close(file))
  assert(vim.uv.fs_rename(temporary, M.path))
end

function M.forget()
  vim.fn.delete(M.path)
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
