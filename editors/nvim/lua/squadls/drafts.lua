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

return M
