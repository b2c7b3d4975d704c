-- The plugin's own buffers and windows, and their keys.
local Page = require('squadls.ui.page')
local format = require('squadls.ui.format')
local notify = require('squadls.ui.notify')
local project = require('squadls.project')

local M = {}

---@class squadls.Key
---@field [1] string The keys.
---@field [2] string What they do, for g?.
---@field [3] fun()
---@field visual? boolean Whether it also works on a selection.

---@class squadls.View
---@field name string Unique among views.
---@field task? squadls.Task What :Squad acts on in this buffer.
---@field keys? squadls.Key[]
---@field beside? boolean At the right, if the screen is wide. Otherwise at the bottom, and tall.
---@field place? vim.api.keyset.win_config Or else there.
---@field close? fun() What q does, if that is more than closing it.

---@class squadls.Tab
---@field page integer
---@field origin integer The one to go back to.

---@param keys squadls.Key[]
local function help(keys)
  local page = Page.new()
  for _, key in ipairs(keys) do
    page:add({ { ('%-6s'):format(key[1]), 'SquadlsKey' }, { key[2] } })
  end
  M.float({ name = 'keys', keys = { { 'g?', 'Close', vim.cmd.close } } }, page, { title = ' Keys ' })
end

---@param name string
---@return integer? buf
function M.find(name)
  return vim.iter(vim.api.nvim_list_bufs()):find(function(buf)
    return vim.b[buf].squadls_view == name
  end)
end

---@param buf integer?
function M.close(buf)
  if buf and vim.api.nvim_buf_is_valid(buf) then
    vim.api.nvim_buf_delete(buf, { force = true })
  end
end

---Makes a read-only buffer in which nothing that a model wrote can run.
---@param view squadls.View
---@return integer
function M.buffer(view)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.bo[buf].modeline, vim.bo[buf].modifiable, vim.bo[buf].undolevels = false, false, -1
  vim.b[buf].squadls_view = view.name
  vim.b[buf].squadls_task = view.task and view.task.id
  vim.b[buf].squadls_root = view.task and vim.uri_to_fname(view.task.workspace) or project.current()
  -- A restored session may have the name, and on some systems so has a path that differs only in case.
  if not pcall(vim.api.nvim_buf_set_name, buf, 'squadls://' .. view.name) then
    vim.api.nvim_buf_set_name(buf, ('squadls://%s (%d)'):format(view.name, buf))
  end
  -- :edit empties a buffer that has no file, and nothing would fill it again.
  vim.api.nvim_create_autocmd('BufUnload', {
    buffer = buf,
    callback = function()
      Page.forget(buf)
      vim.schedule_wrap(M.close)(vim.bo[buf].buftype == 'nofile' and buf or nil)
    end,
  })

  for _, key in ipairs(view.keys or {}) do
    vim.keymap.set(key.visual and { 'n', 'x' } or 'n', key[1], key[3], { buffer = buf, nowait = true, desc = key[2] })
  end
  if view.keys then
    vim.keymap.set('n', 'g?', function()
      help(view.keys)
    end, { buffer = buf, desc = 'List the keys' })
  end
  return buf
end

---Shows a page in a floating window, until the user leaves that.
---@param view squadls.View
---@param page squadls.Page
---@param frame vim.api.keyset.win_config Its title and footer.
---@return integer buf
function M.float(view, page, frame)
  local buf = M.buffer({ name = view.name })
  local function close()
    M.close(buf)
  end
  for _, key in ipairs(vim.list_extend({ { 'q', '', close }, { '<Esc>', '', close } }, view.keys or {})) do
    vim.keymap.set('n', key[1], key[3], { buffer = buf, nowait = true })
  end
  vim.bo[buf].bufhidden = 'wipe'
  page:draw(buf)
  local width = math.min(76, vim.o.columns - 4)
  local place = { relative = 'editor', row = 1, col = (vim.o.columns - width) / 2 - 1, width = width, height = 1 }
  local look = { style = 'minimal', border = 'rounded' }
  local win = vim.api.nvim_open_win(buf, true, vim.tbl_extend('force', place, look, frame))
  M.dress(win)
  vim.api.nvim_win_set_height(win, math.min(vim.api.nvim_win_text_height(win, {}).all, vim.o.lines - 5))
  vim.api.nvim_create_autocmd('WinLeave', { buffer = buf, callback = vim.schedule_wrap(close) })
  return buf
end

---Shows a view, or the one that has its name. If the user is typing, the cursor stays with them.
---@param view squadls.View
---@return integer buf
---@return boolean is_new
function M.open(view)
  local enter = notify.is_idle()
  local buf = M.find(view.name)
  local win = buf and vim.fn.bufwinid(buf) or -1
  if buf and win > 0 and (view.task or vim.b[buf].squadls_root == project.current()) then
    if enter then
      vim.api.nvim_set_current_win(win)
    end
    return buf, false
  end
  M.close(buf)

  local function close()
    M.close(buf)
  end
  view.keys = vim.list_extend(view.keys or {}, { { 'q', 'Close', view.close or close } })
  buf = M.buffer(view)
  vim.bo[buf].bufhidden = 'wipe'
  local share = view.beside and 0.5 or 0.4
  local place = { win = -1, split = 'below', height = math.max(8, math.floor(vim.o.lines * share)) }
  if view.beside and vim.o.columns >= 120 then
    place = { win = -1, split = 'right', width = math.floor(vim.o.columns * 0.45) }
  end
  place = view.place or place
  win = vim.api.nvim_open_win(buf, enter, place)
  vim.wo[win].winfixheight = place.height ~= nil -- A box that opens later takes its room from the files.
  M.dress(win)
  return buf, true
end

---Opens a buffer in a new tab.
---@param buf integer
---@return squadls.Tab
function M.tab(buf)
  local origin = vim.api.nvim_get_current_tabpage()
  vim.cmd('tab split') -- :sbuffer would heed 'switchbuf'.
  vim.cmd.diffoff({ bang = true })
  vim.api.nvim_win_set_buf(0, buf)
  return { page = vim.api.nvim_get_current_tabpage(), origin = origin }
end

---@param tab squadls.Tab
function M.close_tab(tab)
  if not vim.api.nvim_tabpage_is_valid(tab.page) then
    return
  elseif tab.page == vim.api.nvim_get_current_tabpage() and vim.api.nvim_tabpage_is_valid(tab.origin) then
    vim.api.nvim_set_current_tabpage(tab.origin)
  end
  if vim.fn.tabpagenr('$') == 1 then
    vim.cmd.tabnew()
  end
  vim.cmd(('%dtabclose!'):format(vim.api.nvim_tabpage_get_number(tab.page)))
end

---@param win integer
---@param title string
---@param hints? { [1]: string, [2]: string }[]
function M.winbar(win, title, hints)
  local keys = vim.iter(hints or {}):map(function(hint)
    return (' %%#SquadlsKey#%s %%#SquadlsDim#%s '):format(hint[1], hint[2])
  end)
  local right = keys:join('')
  local room = vim.api.nvim_win_get_width(win) - #right:gsub('%%#%a+#', '') - 1
  local left = format.line(title, hints and math.max(room, 12)):gsub('%%', '%%%%')
  vim.wo[win][0].winbar = (' %%<%s%%=%s'):format(left, right)
end

---Gives a buffer the colours of a file and no filetype, so that no ftplugin, linter or server runs on it.
---@param buf integer
---@param path string
function M.colour(buf, path)
  local filetype = vim.filetype.match({ filename = path, buf = buf })
  if filetype and not pcall(vim.treesitter.start, buf, vim.treesitter.language.get_lang(filetype)) then
    vim.bo[buf].syntax = filetype
  end
end

---Sets the lines of a read-only buffer. If it has them already, its marks and folds stay.
---@param buf integer
---@param lines string[]?
function M.fill(buf, lines)
  lines = lines or { '' }
  if not vim.deep_equal(lines, vim.api.nvim_buf_get_lines(buf, 0, -1, true)) then
    vim.bo[buf].modifiable = true
    vim.api.nvim_buf_set_lines(buf, 0, -1, true, lines)
    vim.bo[buf].modifiable = false
  end
end

---Lets the user edit a view, starting from some lines.
---@param buf integer
---@param lines string[]
---@param on_change? fun()
function M.editable(buf, lines, on_change)
  vim.bo[buf].modifiable = true
  vim.api.nvim_buf_set_lines(buf, 0, -1, true, lines)
  vim.api.nvim_buf_call(buf, function()
    vim.cmd('setlocal undolevels<')
  end)
  vim.api.nvim_buf_attach(buf, false, { on_lines = on_change }) -- TextChanged is too late for keys typed ahead.
end

---@param buf integer
---@return string
function M.text(buf)
  return table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, true), '\n')
end

---Sets the filetype from inside the window, which the ftplugin's options are for.
---@param win integer
function M.dress(win)
  vim.api.nvim_win_call(win, function()
    vim.cmd.diffoff()
    vim.wo[win][0].winbar = ''
    vim.bo.filetype = 'squadls'
  end)
end

---@return table? item What the cursor's line stands for.
function M.item()
  return Page.item(vim.api.nvim_get_current_buf(), vim.fn.line('.'))
end

---@return table[] items Those of the selected lines, or of the cursor's. The selection ends.
function M.items()
  local from, to, items = vim.fn.line('v'), vim.fn.line('.'), {}
  vim.cmd('normal! \27')
  for line = math.min(from, to), math.max(from, to) do
    local item = Page.item(vim.api.nvim_get_current_buf(), line)
    items[#items + 1] = item ~= items[#items] and item or nil
  end
  return items
end

---Makes a key's function from one that needs the cursor's item.
---@param use fun(item: any)
---@return fun()
function M.on_item(use)
  return function()
    local item = M.item()
    if item then
      use(item)
    end
  end
end

---Opens a file in a window that is for files.
---@param uri string
---@param line integer?
function M.edit(uri, line)
  local number = vim.iter({ vim.fn.winnr(), vim.fn.winnr('#'), 1 }):find(function(other)
    return other > 0 and vim.bo[vim.fn.winbufnr(other)].buftype == ''
  end)
  vim.cmd(number and number .. 'wincmd w' or 'tabnew')
  local start = { line = math.max(line or 1, 1) - 1, character = 0 }
  vim.lsp.util.show_document({ uri = uri, range = { start = start, ['end'] = start } }, 'utf-8', { reuse_win = true })
end

return M
