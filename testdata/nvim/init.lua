-- The whole config of a user who installs the plugin with vim.pack. See internal/testing/e2e/nvim_plugin_test.go.
vim.pack.add({ vim.env.PLUGIN_URL }, { confirm = false })

vim.o.number = true
vim.o.termguicolors = true
vim.o.background = vim.env.BACKGROUND == 'light' and 'light' or 'dark'
vim.o.laststatus = 3
vim.o.statusline = " %t %m%=%{v:lua.require'squadls'.statusline()} "
