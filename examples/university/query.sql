-- Which courses do the members of the Physics department teach, and how does one reach them?
SELECT c."CODE", c."TITLE", p."NAME", p."EMAIL"
FROM "WORKS_AT" w
JOIN "PROFESSOR" p ON p."NAME" = w."PROFNAME"
JOIN "COURSE" c ON c."TEACHER" = p."NAME"
WHERE w."DEPARTMENT_NAME" = 'Physics'
ORDER BY c."CODE";
