-- The plugin's files under stdpath("state"), each of which holds a JSON value.
local M = {}

local folder = vim.fs.joinpath(vim.fn.stdpath('state') --[[@as string]], 'squadls')

---@param name string
---@return any
function M.read(name)
  local found, value = pcall(function()
    return vim.json.decode(vim.fn.readfile(vim.fs.joinpath(folder, name))[1])
  end)
  return found and value or nil
end

---A crash leaves the old value or the new, and only its owner can read either.
---@param name string
---@param value any Nil removes the file.
function M.write(name, value)
  local path = vim.fs.joinpath(folder, name)
  if value == nil then
    vim.fn.delete(path)
    return
  end
  vim.fn.mkdir(folder, 'p', '0700')
  local file, temporary = assert(vim.uv.fs_mkstemp(path .. '.XXXXXX'))
  assert(vim.uv.fs_write(file, vim.json.encode(value)))
  assert(vim.uv.fs_close(file))
  assert(vim.uv.fs_rename(temporary, path))
end

return M
