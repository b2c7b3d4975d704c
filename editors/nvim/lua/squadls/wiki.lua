-- Searches the wiki. Hover, completion and the rest are plain LSP.
local notify = require('squadls.ui.notify')
local project = require('squadls.project')
local prompt = require('squadls.ui.prompt')
local server = require('squadls.server')
local view = require('squadls.ui.view')

local M = {}

---@param query string
function M.search(query)
  if query == '' then
    return prompt.input('Search the wiki', nil, function(typed)
      if typed ~= '' then
        M.search(typed)
      end
    end)
  end
  server.request('squadls/wiki/search', { workspace = project.workspace(), query = query }, function(result)
    if #result.pages == 0 then
      return notify.info('No wiki page matches ' .. query)
    end
    prompt.select('Wiki', result.pages, function(page)
      local name = page.heading and page.title .. ' › ' .. page.heading or page.title
      return ('%s (%s): %s'):format(name, page.path, page.snippet)
    end, function(page)
      view.edit(page.uri, page.line)
    end)
  end)
end

return M
