-- Returns the time, format and revision; the names and stamps of all records, if the journal does
-- not lead from the caller's revision to this one; and the records that changed or were asked for.
local records, stamps, journal = KEYS[1], KEYS[2], KEYS[3]
local known, max_changed = ARGV[1], tonumber(ARGV[2])
local FIRST_WANTED, JOURNAL_PAGE = 3, 32

local function changed_since_known()
  local names, count = {}, 0
  for start = 0, redis.call('LLEN', journal) - 1, JOURNAL_PAGE do
    for _, entry in ipairs(redis.call('LRANGE', journal, start, start + JOURNAL_PAGE - 1)) do
      local words = entry:gmatch('%S+')
      local base = words()
      for name in words do
        count = count + (names[name] and 0 or 1)
        names[name] = true
      end
      if count > max_changed then
        return nil
      elseif base == known then
        return names
      end
    end
  end
end

local function stamp(name)
  return redis.call('HGET', stamps, name) or ''
end

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local head = redis.call('HMGET', records, 'format', 'revision')
local revision = head[2] or '00000000-0000-0000-0000-000000000000'
local names = revision == known and {} or changed_since_known()
local index, fetched = false, {}
if names then
  for position = FIRST_WANTED, #ARGV do
    names[ARGV[position]] = true
  end
  for name in pairs(names) do
    fetched[#fetched + 1] = { name, stamp(name), redis.call('HGET', records, name) }
  end
else
  index = {}
  for _, name in ipairs(redis.call('HKEYS', records)) do
    if name ~= 'format' and name ~= 'revision' then
      index[#index + 1] = { name, stamp(name) }
    end
  end
end
return { now, head[1], revision, index, fetched }
