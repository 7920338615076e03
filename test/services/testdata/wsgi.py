"""Serves Keystone or Placement on loopback: wsgi.py MODULE:FACTORY PORT."""
import pkgutil
import socketserver
import sys
from wsgiref import simple_server


class Server(socketserver.ThreadingMixIn, simple_server.WSGIServer):
    daemon_threads = True


factory, port = sys.argv[1:]
del sys.argv[1:]
application = pkgutil.resolve_name(factory)()
simple_server.make_server("127.0.0.1", int(port), application, Server).serve_forever()
