if vim.g.loaded_squadls then
  return
end
vim.g.loaded_squadls = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('squadls needs Neovim 0.11 or later', vim.log.levels.ERROR)
  return
end

vim.api.nvim_create_user_command('Squad', function(call)
  require('squadls.command').run(call)
end, {
  desc = 'Work with a squad of agents',
  nargs = '*',
  range = true,
  bang = true,
  complete = function(lead, line, column)
    return require('squadls.command').complete(lead, line:sub(1, column))
  end,
})

for _, name in ipairs({ 'delegate', 'ask' }) do
  vim.keymap.set('x', ('<Plug>(squadls-%s)'):format(name), (':Squad %s<CR>'):format(name), { silent = true })
end
for name in vim.gsplit('delegate ask review tasks log diff accept revise steer answer squads skills wiki tool', ' ') do
  vim.keymap.set('n', ('<Plug>(squadls-%s)'):format(name), ('<Cmd>Squad %s<CR>'):format(name))
end

---@param buf integer
local function attach(buf)
  -- By the next tick the buffer has its filetype, and the user's config has been read.
  vim.schedule(function()
    if vim.api.nvim_buf_is_loaded(buf) and vim.api.nvim_buf_get_name(buf) ~= '' then
      require('squadls.server').attach(buf)
    end
  end)
end

vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufFilePost', 'BufWritePost' }, {
  group = vim.api.nvim_create_augroup('squadls', {}),
  callback = function(event)
    attach(event.buf)
  end,
})
vim.tbl_map(attach, vim.api.nvim_list_bufs())
