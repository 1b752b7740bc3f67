# The demo. From the repository's root: docker build -f docker/Dockerfile -t nest-assistant-demo .
ARG NODE_VERSION=20

FROM node:${NODE_VERSION}-bookworm-slim AS packages
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts

FROM packages AS build
COPY . .
RUN npm run build

FROM packages AS runtime-packages
COPY docker/host-manifest.js docker/
RUN node docker/host-manifest.js && npm prune --ignore-scripts

FROM node:${NODE_VERSION}-bookworm-slim
ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000
WORKDIR /app
COPY --from=runtime-packages /app/package.json ./
COPY --from=runtime-packages /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY apps/demo/public apps/demo/public
RUN install -d -o node -g node .data
USER node
VOLUME /app/.data
EXPOSE 3000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/api/demo/health`).then((response) => process.exit(response.ok ? 0 : 1))"]
CMD ["node", "dist/apps/demo/src/main.js"]
