"""Feeds as their usual engines write them."""

import json


def rss(*items, head='<?xml version="1.0" encoding="UTF-8"?>'):
    return f"""{head}<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"
      xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:atom="http://www.w3.org/2005/Atom">
    <channel><title>Kiln notes</title><atom:link href="/feed/" rel="self"/><link>https://kiln.example</link>
    {"".join(f"<item>{item}</item>" for item in items)}</channel></rss>"""


def post(number, title=None):
    return f"""<title>{title or f"Firing {number}"}</title><link>https://kiln.example/firing-{number}/</link>
      <dc:creator><![CDATA[Ida Roos]]></dc:creator><pubDate>Tue, {number:02} Dec 2026 09:30:00 +0000</pubDate>
      <guid isPermaLink="false">https://kiln.example/?p={number}</guid>
      <description><![CDATA[<p>Cone {number} held.</p><p>More&#8230;</p>]]></description>
      <content:encoded><![CDATA[<html><body><p>The whole story]]></content:encoded>"""


def atom(*entries, attributes=""):
    body = "".join(f"<entry>{entry}</entry>" for entry in entries)
    return f'<feed xmlns="http://www.w3.org/2005/Atom" {attributes}><author><name>Kiln</name></author>{body}</feed>'


def rdf(*items):
    body = "".join(f'<item rdf:about="https://kiln.example/{n}">{item}</item>' for n, item in enumerate(items))
    return f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
      xmlns:d="http://purl.org/dc/elements/1.1/"><channel rdf:about="/"><title>Kiln</title></channel>{body}</rdf:RDF>"""


def json_feed(*items):
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", "authors": [{"name": "Kiln"}], "items": items})
