-- Messages that never wait for Enter, or land in a command line that is being typed.
local format = require('squadls.ui.format')

local M = {}

---@param is_time fun(): boolean
---@param work fun()
local function when(is_time, work)
  if is_time() then
    return work()
  end
  vim.defer_fn(function()
    when(is_time, work)
  end, 100)
end

---@return boolean is_idle Whether the user is neither typing nor in a dialog, so that the cursor can be taken.
function M.is_idle()
  local is_typing = not vim.api.nvim_get_mode().mode:find('^[nvV\22]t?$') or vim.fn.getcmdwintype() ~= ''
  return not is_typing and vim.b.squadls_view ~= 'question'
end

---@param work fun()
function M.when_idle(work)
  when(M.is_idle, work)
end

---@param message string
---@param level integer
---@param whole boolean?
local function display(message, level, whole)
  -- Without this, a second message scrolls the first and prompts.
  vim.cmd.redraw()
  local line = format.line(vim.trim(message), vim.v.echospace)
  -- An error through the default vim.notify would also abort a mapping, and drop typed keys.
  vim.notify(line, math.min(level, vim.log.levels.WARN), { title = 'squadls' })
  if whole and line ~= vim.trim(message) then
    local lines = format.wrap(message, math.min(76, vim.o.columns - 4))
    vim.lsp.util.open_floating_preview(lines, '', { border = 'rounded', title = ' squadls ', focus = false })
  end
end

local due = {} ---@type [string, integer, boolean?][] In order, so that one that had to wait cannot cover a later one.

---@param message string
---@param level integer
---@param whole boolean? If it does not fit on a line, it also shows at the cursor, until that moves.
local function show(message, level, whole)
  table.insert(due, { message, level, whole })
  when(function()
    return not vim.api.nvim_get_mode().mode:find('^[cr]')
  end, function()
    while #due > 0 do
      display(unpack(table.remove(due, 1)))
    end
  end)
end

---@param message string
function M.info(message)
  show(message, vim.log.levels.INFO)
end

---@param message string
function M.warn(message)
  show(message, vim.log.levels.WARN)
end

---For news of which no word may be cut off.
---@param message string
function M.whole(message)
  show(message, vim.log.levels.INFO, true)
end

---@param message string
function M.error(message)
  show(message, vim.log.levels.ERROR, true)
end

return M
