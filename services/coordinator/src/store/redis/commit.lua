-- Writes records if the revision is still `base`. An empty value removes its record.
local records, stamps, journal = KEYS[1], KEYS[2], KEYS[3]
local base, revision, format, journal_length = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])
local FIRST_RECORD = 5

local current = redis.call('HGET', records, 'revision') or '00000000-0000-0000-0000-000000000000'
if current ~= base then
  -- A repeated call finds its own revision.
  return current == revision and 1 or 0
end
local entry = { base }
for position = FIRST_RECORD, #ARGV, 2 do
  entry[#entry + 1] = ARGV[position]
end
-- A full Redis refuses only a script's first write, and only one that adds data.
redis.call('HSET', records, 'format', format, 'revision', revision)
redis.call('LPUSH', journal, table.concat(entry, ' '))
redis.call('LTRIM', journal, 0, journal_length - 1)
for position = FIRST_RECORD, #ARGV, 2 do
  local name, value = ARGV[position], ARGV[position + 1]
  if value == '' then
    redis.call('HDEL', records, name)
    redis.call('HDEL', stamps, name)
  else
    redis.call('HSET', records, name, value)
    redis.call('HSET', stamps, name, revision)
  end
end
return 1
