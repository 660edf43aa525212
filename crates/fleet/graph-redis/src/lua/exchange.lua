-- Publishes changes, then claims a slot. Returns its position from 1, 0 for none, or -1 if fenced.
local fence, writer, first = ARGV[2], ARGV[3], tonumber(ARGV[4])
local partition, tried, wanted = ARGV[5], ARGV[6], ARGV[7]
local claim_ttl, ticket, max_entries = tonumber(ARGV[8]), writer .. ARGV[9], ARGV[10]
local FIRST_CHANGE, SLOT_BYTES, TRIED = 11, 16, 't'

local function publish()
  local after = first + #ARGV - FIRST_CHANGE + 1
  if after == first then
    return
  end
  -- Changes below this number came with a call whose reply was lost.
  local from = math.max(first, tonumber(redis.call('HGET', state, 'writer:' .. writer) or 0))
  if from < after then
    local body = table.concat(ARGV, '', FIRST_CHANGE + from - first)
    local entry = writer .. struct.pack('>I4', from) .. body
    redis.call('XADD', changes, 'MAXLEN', '~', max_entries, '*', 'c', entry)
    redis.call('HSET', state, 'writer:' .. writer, after)
  end
end

local function field(list, position)
  return partition .. list:sub((position - 1) * SLOT_BYTES + 1, position * SLOT_BYTES)
end

local function claim()
  local time = redis.call('TIME')
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  for position = 1, #wanted / SLOT_BYTES do
    local slot = field(wanted, position)
    local mark = redis.call('HGET', slots, slot)
    local is_free = not mark
    if mark and mark ~= TRIED then
      local expiry, holder = mark:match('^(%d+):(.*)$')
      -- A repeated call finds its own claim.
      is_free = tonumber(expiry) <= now or holder == ticket
    end
    if is_free then
      redis.call('HSET', slots, slot, string.format('%.0f:', now + claim_ttl) .. ticket)
      return position
    end
  end
  return 0
end

if is_fenced(fence) then
  return -1
end
-- An independent phone's graph has no other reader.
if partition == '' then
  publish()
end
for position = 1, #tried / SLOT_BYTES do
  redis.call('HSET', slots, field(tried, position), TRIED)
end
local won = claim()
keep_alive()
return won
