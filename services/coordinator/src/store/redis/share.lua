-- KEYS: watched, screens. ARGV: how long to keep the screens, then pairs of serial and screen.
-- Returns whether the rack is watched. If it is not, nothing is kept.
if not redis.call('GET', KEYS[1]) then return 0 end
if #ARGV > 1 then redis.call('HSET', KEYS[2], unpack(ARGV, 2)) end
redis.call('PEXPIRE', KEYS[2], ARGV[1])
return 1
