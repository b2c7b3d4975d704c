-- Reads vim.g.squadls.
local M = {}

---@class squadls.Config
---@field cmd string[] Starts the server.
---@field attach boolean|fun(buf: integer): boolean Which file buffers the server sees.
---@field virtual_text boolean Show a task's status on its lines.
---@field notify boolean Say when a task stops, or has a question.

local types = {
  cmd = { 'table' },
  attach = { 'boolean', 'function' },
  virtual_text = { 'boolean' },
  notify = { 'boolean' },
}

---The checkout that holds the plugin.
M.root = vim.fs.normalize(debug.getinfo(1, 'S').source:sub(2) .. '/../../../../..', { expand_env = false })

---Prefers what was built in this checkout, since that matches the plugin.
---@return string
local function program()
  local built = vim.fs.joinpath(M.root, 'bin', 'squadls')
  return vim.fn.executable(built) == 1 and built or 'squadls'
end

---@return squadls.Config config With the default in place of each wrong setting.
---@return string[] problems
function M.get()
  local config = { cmd = { program(), 'serve' }, attach = true, virtual_text = true, notify = true }
  local given, problems = vim.g.squadls or {}, {}
  if type(given) ~= 'table' then
    return config, { 'vim.g.squadls must be a table' }
  end
  for key, value in pairs(given) do
    if not types[key] then
      table.insert(problems, ('vim.g.squadls has no setting %s'):format(key))
    elseif not vim.list_contains(types[key], type(value)) then
      table.insert(problems, ('vim.g.squadls.%s must be a %s'):format(key, table.concat(types[key], ' or ')))
    else
      config[key] = value
    end
  end
  return config, problems
end

return M
