-- Returns the campaign's prior. If it has none yet, the one on offer becomes it.
local offer = ARGV[2]
local frozen = redis.call('GET', prior)
if frozen or not offer then
  return frozen
end
redis.call('SET', prior, offer, 'PX', ARGV[1])
return offer
