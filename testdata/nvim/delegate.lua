-- Plays a user of stock Neovim: delegate a selection, keep typing, read the
-- review, accept, revert, accept again, save, and have a problem fixed.
-- Run by internal/testing/e2e/nvim_test.go, with squadls as its argument.
local user = dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), 'user.lua'))
local await, await_client, await_message = user.await, user.await_client, user.await_message
local choose, press = user.choose, user.press

vim.cmd.edit('limits.js')
local source = vim.api.nvim_get_current_buf()
local on_disk = vim.fn.readblob('limits.js')
user.enable()

local function await_marker(line, words)
  await(('a marker on line %d that says %q'):format(line, words), function()
    local marker = vim.diagnostic.get(source)[1]
    return marker ~= nil and marker.lnum + 1 == line and marker.message:find(words, 1, true) ~= nil
  end)
end

await_client()
choose('2GVgra', 'Delegate to squad: simplify')
await_marker(2, 'is running')
await('progress', function()
  return vim.lsp.status():find('Squad: ', 1, true) ~= nil
end)

press('ggO<C-u>// Typed meanwhile, é😀.<Esc>')
vim.cmd('%substitute/timeout = 10/timeout = 20/')
vim.fn.writefile({}, vim.env.HOME .. '/typed')
await_marker(3, 'is ready')
await_message('is ready')

choose('3Ggra', 'Review task')
await('the review', function()
  return vim.fs.basename(vim.api.nvim_buf_get_name(0)) == 'review.md'
end)
assert(vim.fn.search('^+const retries = 5;$') > 0, 'the review lacks the diff')

await_client()
local typed = vim.api.nvim_buf_get_lines(source, 0, -1, true)
choose('gra', 'Accept task')
await_message('Accepted')
choose('gra', 'Revert task')
await_message('Reverted')
assert(vim.deep_equal(vim.api.nvim_buf_get_lines(source, 0, -1, true), typed), 'reverting did not restore the buffer')
await_marker(3, 'is ready')

choose('gra', 'Accept task')
await_message('Accepted')
await('the marker to go', function()
  return #vim.diagnostic.get(source) == 0
end)
assert(vim.fn.readblob('limits.js') == on_disk, 'the file changed before it was saved')
vim.api.nvim_buf_call(source, vim.cmd.write)

-- Neovim sends a server only that server's own diagnostics. This mapping, from docs/neovim.md, sends all on the line.
vim.keymap.set({ 'n', 'x' }, 'gra', function()
  local all = vim.diagnostic.get(0, { lnum = vim.fn.line('.') - 1 })
  vim.lsp.buf.code_action({ context = { diagnostics = vim.lsp.diagnostic.from(all) } })
end)
vim.cmd.buffer(source)
vim.diagnostic.set(vim.api.nvim_create_namespace('linter'), source, { { lnum = 3, col = 6, message = 'timeout is too long' } })
choose('4Ggra', 'Delegate to squad: fix “timeout is too long”')
await('a task for the problem', function()
  return vim.iter(vim.diagnostic.get(source, { lnum = 3 })):any(function(d)
    return d.source == 'squadls' and d.message:find('timeout is too long', 1, true) ~= nil
  end)
end)
user.stop_server()
