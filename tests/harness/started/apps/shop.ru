# A receiver for Puma that keeps each id as a file, for KEEP_DAYS, and sweeps them every hour.
require "fileutils"
require "openssl"

INBOX = FileUtils.mkdir_p("#{ENV["EFFECTS_FILE"]}.inbox").first
KEY = ENV["SECRET"].delete_prefix("whsec_").unpack1("m")

Thread.new do
  loop do
    sleep 3600
    oldest = Time.now.to_i - ENV.fetch("KEEP_DAYS", 100).to_i * 86_400
    Dir["#{INBOX}/*"].each { |file| File.delete(file) if File.read(file).to_i < oldest }
  end
end

run(lambda do |request|
  id = request["HTTP_WEBHOOK_ID"]
  signed = [id, request["HTTP_WEBHOOK_TIMESTAMP"], request["rack.input"].read].join(".")
  signature = [OpenSSL::HMAC.digest("SHA256", KEY, signed)].pack("m0")
  next [400, {}, []] unless request["HTTP_WEBHOOK_SIGNATURE"].to_s.split.include?("v1,#{signature}")

  unless File.exist?("#{INBOX}/#{id}")
    File.write("#{INBOX}/#{id}", Time.now.to_i)
    File.write(ENV["EFFECTS_FILE"], "paid\n", mode: "a")
  end
  [204, {}, []]
end)
