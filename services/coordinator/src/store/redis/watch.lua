-- KEYS: watched, screens. ARGV: how long the rack counts as watched, then serials.
redis.call('SET', KEYS[1], '', 'PX', ARGV[1])
if #ARGV == 1 then return {} end
return redis.call('HMGET', KEYS[2], unpack(ARGV, 2))
