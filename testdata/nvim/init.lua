-- The whole config of a user who installs the plugin with vim.pack. See internal/testing/e2e/nvim_plugin_test.go.
if vim.pack then
  vim.pack.add({ vim.env.PLUGIN_URL }, { confirm = false })
else -- Neovim 0.11 has none, so its user clones the plugin as a package.
  vim.fn.system({ 'git', 'clone', vim.env.PLUGIN_URL, vim.fn.stdpath('data') .. '/site/pack/user/start/squadls' })
end

vim.o.number = true
vim.o.termguicolors = true
vim.o.background = vim.env.BACKGROUND == 'light' and 'light' or 'dark'
vim.o.laststatus = 3
vim.o.statusline = " %t %m%=%{v:lua.require'squadls'.statusline()} "
