# Pagelog with Celery and both database drivers. For rendering, add --build-arg BROWSER=1.
FROM python:3.11-slim-bookworm

ARG BROWSER=""
RUN if [ -n "$BROWSER" ]; then \
        apt-get update \
        && apt-get install -y --no-install-recommends chromium chromium-sandbox fonts-dejavu-core \
        && rm -rf /var/lib/apt/lists/*; \
    fi

COPY pyproject.toml constraints.txt README.md /source/
COPY src /source/src
RUN pip install --no-cache-dir --constraint /source/constraints.txt \
        "/source[celery,mysql,postgresql,xlsx${BROWSER:+,browser}]"

RUN useradd --create-home --uid 1000 pagelog && install -d -o pagelog -g pagelog -m 700 /data
USER pagelog
WORKDIR /data
VOLUME /data
ENV PAGELOG_HOME=/data PAGELOG_BASE_URL=http://localhost:8000 PYTHONUNBUFFERED=1

EXPOSE 8000
ENTRYPOINT ["pagelog"]
CMD ["serve", "--host", "0.0.0.0"]
