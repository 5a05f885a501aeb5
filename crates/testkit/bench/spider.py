"""The requests of a crawl, made with Scrapy: python spider.py LIST CONCURRENCY PATH..."""

import sys
from collections.abc import AsyncIterator, Iterator

from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess
from scrapy.http import Response

LIST: str = sys.argv[1]
CONCURRENCY: int = int(sys.argv[2])
PATHS: list[str] = sys.argv[3:]


class Visits(Spider):
    name: str = "visits"

    async def start(self) -> AsyncIterator[Request]:
        with open(LIST) as origins:
            for origin in origins:
                yield self.request(origin.strip(), 0)

    def request(self, origin: str, step: int) -> Request:
        # One after the other, so that a host needs one connection, which the last closes.
        headers: dict[str, str] = {"Connection": "close"} if step == len(PATHS) - 1 else {}
        return Request(
            origin + PATHS[step],
            headers=headers,
            priority=step,
            dont_filter=True,
            cb_kwargs={"origin": origin, "step": step},
        )

    def parse(self, response: Response, origin: str, step: int) -> Iterator[Request]:
        if step + 1 < len(PATHS):
            yield self.request(origin, step + 1)


process: CrawlerProcess = CrawlerProcess(
    {
        "CONCURRENT_REQUESTS": CONCURRENCY,
        "COOKIES_ENABLED": False,
        "HTTPERROR_ALLOW_ALL": True,
        "LOG_LEVEL": "ERROR",
        "RETRY_ENABLED": False,
        # The default queue looks at every host for each request, which would be unfair here.
        "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
        "TELNETCONSOLE_ENABLED": False,
    }
)
process.crawl(Visits)
process.start()
