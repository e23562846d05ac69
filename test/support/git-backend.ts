import { spawn } from 'node:child_process';

/** A request handler that serves the repositories below `root` through git's own smart HTTP backend. */
export function gitBackend(root) {
  return (request, response) => {
    const { pathname, search } = new URL(request.url, 'http://localhost');
    const backend = spawn('git', ['http-backend'], {
      stdio: ['pipe', 'pipe', 'ignore'],
      env: {
        PATH: process.env.PATH,
        GIT_PROJECT_ROOT: root,
        GIT_HTTP_EXPORT_ALL: '1',
        GIT_PROTOCOL: request.headers['git-protocol'] ?? '',
        HTTP_CONTENT_ENCODING: request.headers['content-encoding'] ?? '',
        CONTENT_TYPE: request.headers['content-type'] ?? '',
        REQUEST_METHOD: request.method,
        PATH_INFO: pathname.replace(/\.git\//, '/'),
        QUERY_STRING: search.slice(1),
      },
    });
    request.pipe(backend.stdin).on('error', () => {});
    let head = Buffer.alloc(0);
    const readHead = (chunk) => {
      head = Buffer.concat([head, chunk]);
      const end = head.indexOf('\r\n\r\n');
      if (end < 0) return;
      const lines = head.subarray(0, end).toString().split('\r\n');
      const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
      response.writeHead(Number.parseInt(Status, 10), headers).write(head.subarray(end + 4));
      backend.stdout.off('data', readHead).pipe(response);
    };
    backend.stdout.on('data', readHead);
  };
}
