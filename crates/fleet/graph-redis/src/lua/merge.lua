-- Adds a page of counts to an app's, once, and forgets the stalest beyond the limit.
local counts, recency, receipt = KEYS[1], KEYS[2], KEYS[3]
local page, max_counts, lifetime, receipt_lifetime = ARGV[1], tonumber(ARGV[2]), ARGV[3], ARGV[4]

if not redis.call('SET', receipt, 1, 'NX', 'PX', receipt_lifetime) then
  return
end
local now = microseconds()
for offset = 1, #page, 20 do
  local field, count = struct.unpack('>c16I4', page, offset)
  redis.call('HINCRBY', counts, field, count)
  redis.call('ZADD', recency, now, field)
end
keep_freshest(counts, recency, max_counts, lifetime)
