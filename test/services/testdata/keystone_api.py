"""Serves Keystone on loopback: keystone_api.py PORT."""
import socketserver
import sys
from wsgiref import simple_server

from keystone.server import wsgi


class Server(socketserver.ThreadingMixIn, simple_server.WSGIServer):
    daemon_threads = True


port = sys.argv.pop()
application = wsgi.initialize_public_application()
simple_server.make_server("127.0.0.1", int(port), application, Server).serve_forever()
