-- The skills that agents can load, and the registry.
local Page = require('squadls.ui.page')
local dialog = require('squadls.ui.dialog')
local format = require('squadls.ui.format')
local live = require('squadls.views.live')
local notify = require('squadls.ui.notify')
local project = require('squadls.project')
local prompt = require('squadls.ui.prompt')
local server = require('squadls.server')
local tools = require('squadls.tools')
local view = require('squadls.ui.view')

local M = {}

---@param skills squadls.Skill[]
---@param width integer
---@return squadls.Page
local function render(skills, width)
  local page = Page.new()
  page:hints({ '<CR>', 'read' }, { 'e', 'edit' }, { 's', 'search' }, { 'i', 'install' }, { 'g?', 'keys' }):gap()
  if #skills == 0 then
    page:text('No skills yet. Press s to search the registry.')
  end
  for _, skill in ipairs(skills) do
    local unused = skill.error or skill.shadowedBy and 'Shadowed by ' .. skill.shadowedBy
    page:add({ { skill.slug, unused and 'SquadlsDim' or 'SquadlsName' }, { '  ' .. skill.scope, 'SquadlsDim' } }, skill)
    page:add({ { '  ' .. format.line(unused or skill.description, width - 4), skill.error and 'SquadlsBad' } }, skill)
    for _, problem in ipairs(skill.problems) do
      page:add({ { ('  line %d: %s'):format(problem.line, problem.message), 'SquadlsWarning' } }, skill)
    end
  end
  return page
end

---@param skill squadls.Skill
local function edit(skill)
  view.edit(skill.uri)
end

---@param skill squadls.Skill
local function read(skill)
  if skill.shadowedBy then
    return edit(skill) -- Its slug names the one that is in use.
  end
  server.request('squadls/skills/read', { workspace = project.workspace(), slug = skill.slug }, function(detail)
    local buf = view.open({ name = 'skill/' .. format.line(skill.slug), beside = true })
    Page.new():text(detail.description, 'SquadlsDim'):gap():text(detail.body):draw(buf)
    pcall(vim.treesitter.start, buf, 'markdown') -- Some builds of Neovim have no parsers.
  end)
end

local function remove()
  local workspace, uris, folders = project.workspace(), {}, {}
  for index, skill in ipairs(view.items()) do
    uris[index], folders[index] = skill.uri, vim.fn.fnamemodify(vim.uri_to_fname(skill.uri), ':~:.:h')
    if not skill.removable then
      return notify.warn(("%s is not in squadls' own folders; delete it yourself"):format(folders[index]))
    end
  end
  if #uris == 0 then
    return
  end
  local title = #uris > 1 and ('Remove %d skills?'):format(#uris) or 'Remove this skill?'
  dialog.ask(title, table.concat(folders, '\n'), { 'Move to the trash' }, function(choice)
    if choice then
      local arguments = { slug = uris[1], more = uris[2] and vim.list_slice(uris, 2) }
      tools.call({ workspace = workspace, name = 'skill_remove', arguments = arguments })
    end
  end)
end

---Picks one at a time, since that is all that vim.ui.select can do.
---@param offers squadls.Offer[]
---@param chosen string[]
---@param done fun(names: string[]) No names mean the source's usual skills.
local function pick(offers, chosen, done)
  local usual = #vim.tbl_filter(function(offer)
    return offer.default
  end, offers)
  local finish = #chosen > 0 and 'Install ' .. table.concat(chosen, ', ')
    or ('Install %s %d'):format(usual == #offers and 'all' or 'the usual', usual)
  local go = { name = finish, description = '', default = false } ---@type squadls.Offer
  prompt.select('Skills', vim.list_extend({ go }, offers), function(item)
    return item == go and finish
      or ('[%s] %s: %s'):format(vim.list_contains(chosen, item.name) and 'x' or ' ', item.name, item.description)
  end, function(item)
    if item == go then
      return done(chosen)
    end
    local others = vim.tbl_filter(function(name)
      return name ~= item.name
    end, chosen)
    pick(offers, #others < #chosen and others or vim.list_extend(others, { item.name }), done)
  end)
end

---@param preview squadls.ToolCall
---@param more table The arguments that an install adds to those of its preview.
local function add(preview, more)
  local arguments = vim.tbl_extend('force', preview.arguments, more)
  tools.call({ workspace = preview.workspace, name = 'skill_install', arguments = arguments }, nil, function(result)
    if vim.tbl_get(result, 'data', 'needsForce') then
      prompt.confirm('That would replace what is installed', 'Replace it; the old files go to the trash', function()
        add(preview, vim.tbl_extend('force', more, { force = true }))
      end)
    end
  end)
end

---@param source string? Asked for if it is not given.
local function install(source)
  tools.run('skill_preview', { repo_url = source }, function(result, preview)
    ---@param names string[]
    local function place(names)
      prompt.select('Install', { 'For all my projects', 'Into this workspace' }, tostring, function(scope)
        add(preview, { skills = #names > 0 and names or nil, project = scope == 'Into this workspace' })
      end)
    end
    if #result.data.skills == 1 then
      return place({})
    end
    pick(result.data.skills, {}, place)
  end)
end

local function search()
  tools.run('skill_search', {}, function(result)
    local hits = vim.tbl_filter(function(hit)
      return hit.install ~= nil
    end, vim.tbl_get(result, 'data', 'skills') or {})
    if #hits == 0 then
      return notify.info('The registry has nothing to install for that')
    end
    prompt.select('Install', hits, function(hit)
      return ('%s (%s, %d installs)'):format(hit.name, hit.source, hit.installs)
    end, function(hit)
      install(hit.install)
    end)
  end)
end

function M.open()
  live.open('skills', {
    { '<CR>', 'Read the skill', view.on_item(read) },
    { 'e', 'Edit its SKILL.md', view.on_item(edit) },
    { 's', 'Search the registry', search },
    { 'i', 'Install from a repository or folder', install },
    { 'D', 'Remove the skill, or those that are selected', remove, visual = true },
  }, render)
end

return M
