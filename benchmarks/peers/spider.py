"""A bare Scrapy spider that only follows links. Argument: START."""

import sys

from scrapy import Spider
from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor

START = sys.argv[1]
LINKS = LinkExtractor(allow=f"^{START.rpartition('/')[0]}/")


class Bare(Spider):
    name, start_urls = "bare", (START,)

    def parse(self, response):
        yield from response.follow_all(LINKS.extract_links(response))


settings = {"LOG_LEVEL": "ERROR", "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
process = CrawlerProcess(settings)
crawler = process.create_crawler(Bare)
process.crawl(crawler)
process.start()
print(crawler.stats.get_value("downloader/response_status_count/200"))
