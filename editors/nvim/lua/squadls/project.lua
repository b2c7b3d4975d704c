-- Finds the project that a buffer belongs to.
local M = {}

local namespace = vim.api.nvim_create_namespace('squadls.lines')

local manifests = { 'go.mod', 'package.json', 'Cargo.toml', 'pyproject.toml' }

---@param buf integer
---@return boolean
function M.is_file(buf)
  local name = vim.api.nvim_buf_get_name(buf)
  return vim.bo[buf].buftype == '' and name ~= '' and not name:find('^%a[%w+.-]*://') and vim.fn.isdirectory(name) == 0
end

---Follows the command line's rule, so that both see the same tasks. A home is no
---project just because its dotfiles are in git.
---@param path string
---@return string?
function M.around(path)
  local function nearest(names)
    local marker = vim.fs.find(names, { path = path, upward = true, stop = vim.uv.os_homedir() })[1]
    return marker and vim.fs.dirname(marker)
  end
  return nearest({ '.git' }) or nearest(manifests)
end

---Returns the folder that a command given now is about.
---@return string
function M.current()
  local folder = M.is_file(0) and vim.fs.dirname(vim.api.nvim_buf_get_name(0)) or vim.fn.getcwd()
  return vim.b.squadls_root or M.around(folder) or folder
end

---@return string uri The protocol's workspace parameter.
function M.workspace()
  return vim.uri_from_fname(M.current())
end

---@alias squadls.Lines fun(): lsp.Location Where they are now.

---Follows lines of the current buffer, which the user may edit while a request about them is being written.
---@param first integer
---@param last integer
---@return squadls.Lines
function M.lines(first, last)
  local buf, uri = vim.api.nvim_get_current_buf(), vim.uri_from_bufnr(0)
  local from, to = first - 1, last - 1
  local mark = vim.api.nvim_buf_set_extmark(buf, namespace, from, 0, { end_row = to, end_col = #vim.fn.getline(last) })
  return function()
    local now = vim.api.nvim_buf_is_loaded(buf)
      and vim.api.nvim_buf_get_extmark_by_id(buf, namespace, mark, { details = true })
    if now and now[3] then
      from, to = now[1], math.max(now[1], now[3].end_row)
    end
    -- A column past the end of a line means its end, in every encoding.
    return { uri = uri, range = { start = { line = from, character = 0 }, ['end'] = { line = to, character = 2 ^ 30 } } }
  end
end

return M
